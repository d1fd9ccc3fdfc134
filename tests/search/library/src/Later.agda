{-# OPTIONS --safe #-}
module Later where

open import Arith.Addition
open import Arith.Order
open import Logic

turn-inside : ∀ m n k → m + (n + k) ≡ m + (k + n)
turn-inside m n k = cong (m +_) (+-comm n k)

m≤m+n+k : ∀ m n k → m ≤ m + n + k
m≤m+n+k m n k = ≤-trans (m≤m+n m n) (m≤m+n (m + n) k)
