{-# OPTIONS --safe #-}
module Logic where

open import Agda.Builtin.Equality public
open import Agda.Builtin.Sigma public

data ⊥ : Set where

infix 3 ¬_
¬_ : Set → Set
¬ A = A → ⊥

infixr 2 _×_
_×_ : Set → Set → Set
A × B = Σ A λ _ → B

∃-syntax : {A : Set} → (A → Set) → Set
∃-syntax P = Σ _ P

infix 2 ∃-syntax
syntax ∃-syntax (λ x → P) = ∃[ x ] P

infixr 9 _∘_
_∘_ : {A B C : Set} → (B → C) → (A → B) → A → C
g ∘ f = λ x → g (f x)

infix 4 _≗_
_≗_ : {A B : Set} → (A → B) → (A → B) → Set
f ≗ g = ∀ x → f x ≡ g x

sym : {A : Set} {x y : A} → x ≡ y → y ≡ x
sym refl = refl

trans : {A : Set} {x y z : A} → x ≡ y → y ≡ z → x ≡ z
trans refl q = q

cong : {A B : Set} (f : A → B) {x y : A} → x ≡ y → f x ≡ f y
cong f refl = refl
