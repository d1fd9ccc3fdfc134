module Monoids where

record Monoid : Set₁ where
  infix  4 _≈_
  infixl 7 _∙_
  field
    Carrier : Set
    _≈_     : Carrier → Carrier → Set
    _∙_     : Carrier → Carrier → Carrier
    ε       : Carrier
    refl    : ∀ {x} → x ≈ x
    sym     : ∀ {x y} → x ≈ y → y ≈ x
    trans   : ∀ {x y z} → x ≈ y → y ≈ z → x ≈ z
    ∙-cong  : ∀ {x y u v} → x ≈ y → u ≈ v → x ∙ u ≈ y ∙ v
    assoc   : ∀ x y z → (x ∙ y) ∙ z ≈ x ∙ (y ∙ z)
    unit    : ∀ x → ε ∙ x ≈ x
