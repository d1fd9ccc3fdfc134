{-# OPTIONS --safe #-}

module Peano-Addition-6760f1 where

open import Agda.Builtin.Nat
open import Peano.Equality

+-zero : (n : Nat) → n + 0 ≡ n
+-zero zero    = refl
+-zero (suc n) = cong suc (+-zero n)

+-suc : (m n : Nat) → m + suc n ≡ suc (m + n)
+-suc = {!!}
