{-# OPTIONS --safe #-}
module Laws {A : Set} (_≈_ : A → A → Set) where

open import Logic

Commutative : (A → A → A) → Set
Commutative _∙_ = ∀ x y → (x ∙ y) ≈ (y ∙ x)

LeftIdentity : A → (A → A → A) → Set
LeftIdentity e _∙_ = ∀ x → (e ∙ x) ≈ x

RightIdentity : A → (A → A → A) → Set
RightIdentity e _∙_ = ∀ x → (x ∙ e) ≈ x

Identity : A → (A → A → A) → Set
Identity e ∙ = LeftIdentity e ∙ × RightIdentity e ∙

Involutive : (A → A) → Set
Involutive f = ∀ x → f (f x) ≈ x

record Point : Set where
  field point : A

samePoint : Point → Point
samePoint p = p
