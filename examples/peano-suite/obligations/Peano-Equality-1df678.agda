{-# OPTIONS --safe #-}

module Peano-Equality-1df678 where

open import Agda.Builtin.Equality public

sym : {A : Set} {x y : A} → x ≡ y → y ≡ x
sym = {!!}
