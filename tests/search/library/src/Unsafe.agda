module Unsafe where

open import Arith.Addition
open import Logic

postulate
  anything : {A : Set} → A
  all-equal : {A : Set} (x y : A) → x ≡ y
  twice-comm : ∀ m n → twice m + n ≡ n + twice m

sorry : {A : Set} → A
sorry = anything
