{-# OPTIONS --safe #-}

module Peano-Addition-7f2617 where

open import Agda.Builtin.Nat
open import Peano.Equality

+-zero : (n : Nat) → n + 0 ≡ n
+-zero zero    = refl
+-zero (suc n) = cong suc (+-zero n)
