module Base where

open import Agda.Builtin.Bool public
open import Agda.Builtin.Equality public
open import Agda.Builtin.List public
open import Agda.Builtin.Nat public using (Nat; zero; suc; _+_; _*_)

sym : {A : Set} {x y : A} → x ≡ y → y ≡ x
sym refl = refl

trans : {A : Set} {x y z : A} → x ≡ y → y ≡ z → x ≡ z
trans refl q = q

cong : {A B : Set} (f : A → B) {x y : A} → x ≡ y → f x ≡ f y
cong f refl = refl

data ⊥ : Set where

infix 4 _≤_
data _≤_ : Nat → Nat → Set where
  z≤n : ∀ {n} → zero ≤ n
  s≤s : ∀ {m n} → m ≤ n → suc m ≤ suc n

infixr 5 _++_
_++_ : {A : Set} → List A → List A → List A
[]       ++ ys = ys
(x ∷ xs) ++ ys = x ∷ xs ++ ys

length : {A : Set} → List A → Nat
length []       = zero
length (_ ∷ xs) = suc (length xs)

filter : {A : Set} → (A → Bool) → List A → List A
filter keep [] = []
filter keep (x ∷ xs) with keep x
... | true  = x ∷ filter keep xs
... | false = filter keep xs
