module Laws where

open import Base

+-zero : ∀ n → n + 0 ≡ n
+-zero zero    = refl
+-zero (suc n) = cong suc (+-zero n)

+-suc : ∀ m n → m + suc n ≡ suc (m + n)
+-suc zero    n = refl
+-suc (suc m) n = cong suc (+-suc m n)

+-comm : ∀ m n → m + n ≡ n + m
+-comm zero    n = sym (+-zero n)
+-comm (suc m) n = trans (cong suc (+-comm m n)) (sym (+-suc n m))

swap : ∀ a b → a + b ≡ b + a
swap zero    b = sym (+-zero b)
swap (suc a) b = trans (cong suc (swap a b)) (sym (+-suc b a))

comm-suc : ∀ m n → suc (m + n) ≡ suc (n + m)
comm-suc m n = cong suc (+-comm m n)

≤-step : ∀ {m n} → m ≤ n → m ≤ suc n
≤-step z≤n       = z≤n
≤-step (s≤s m≤n) = s≤s (≤-step m≤n)
