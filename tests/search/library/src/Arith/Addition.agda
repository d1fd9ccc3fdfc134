{-# OPTIONS --safe #-}
module Arith.Addition where

open import Agda.Builtin.Nat public using (zero; suc; _+_) renaming (Nat to ℕ)
open import Logic
open import Laws {ℕ} _≡_

+-identityʳ : RightIdentity 0 _+_
+-identityʳ zero = refl
+-identityʳ (suc n) = cong suc (+-identityʳ n)

+-identity : Identity 0 _+_
+-identity = (λ _ → refl) , +-identityʳ

+-suc : ∀ m n → m + suc n ≡ suc (m + n)
+-suc zero n = refl
+-suc (suc m) n = cong suc (+-suc m n)

+-comm : Commutative _+_
+-comm zero n = sym (+-identityʳ n)
+-comm (suc m) n = trans (cong suc (+-comm m n)) (sym (+-suc n m))

+-assoc : ∀ m n k → m + n + k ≡ m + (n + k)
+-assoc zero n k = refl
+-assoc (suc m) n k = cong suc (+-assoc m n k)

private
  swap-ends : ∀ m n k → m + n + k ≡ k + (m + n)
  swap-ends m n k = +-comm (m + n) k

-- A number is doubled by adding it to itself.
twice : ℕ → ℕ
twice n = n + n

twice-suc : twice ∘ suc ≗ suc ∘ suc ∘ twice
twice-suc n = cong suc (+-suc n n)
