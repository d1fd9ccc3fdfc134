` The natural numbers.
def ℕ : Type ≔ data [ zero. | suc. (_ : ℕ) ]

` Addition, by recursion on the second argument.
def plus (m n : ℕ) : ℕ ≔ match n [ zero. ↦ m | suc. k ↦ suc. (plus m k) ]

` Twice a number.
def double (n : ℕ) : ℕ ≔ plus n n
