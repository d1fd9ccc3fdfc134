{-# OPTIONS --safe #-}

module Peano-Equality-8a3328 where

open import Agda.Builtin.Equality public

sym : {A : Set} {x y : A} → x ≡ y → y ≡ x
sym refl = refl

trans : {A : Set} {x y z : A} → x ≡ y → y ≡ z → x ≡ z
trans refl q = q
