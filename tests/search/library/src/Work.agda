module Work where

open import Arith.Addition using (ℕ; suc; _+_; +-suc)
open import Logic

turned : ∀ a b → suc a + (b + a) ≡ (b + a) + suc a
turned a b = ?

shifted : ∀ a b → a + suc b ≡ suc (a + b)
shifted a b = ?

untrue : ∀ a b → a + b ≡ a
untrue a b = ?
