import "nat"
import "path"

` Zero is a right unit of addition, by definition.
def plus_zero (n : ℕ) : Id ℕ (plus n 0) n ≔ refl n

` Zero is a left unit of addition.
def zero_plus (n : ℕ) : Id ℕ (plus 0 n) n ≔ match n [
| zero. ↦ zero.
| suc. k ↦ suc. (zero_plus k)]

` A successor on the left comes out of a sum.
def suc_plus (m n : ℕ) : Id ℕ (plus (suc. m) n) (suc. (plus m n))
  ≔ match n [ zero. ↦ suc. (refl m) | suc. k ↦ suc. (suc_plus m k) ]

` Associativity of addition.
def plus_assoc (l m n : ℕ) : Id ℕ (plus (plus l m) n) (plus l (plus m n))
  ≔ match n [ zero. ↦ refl (plus l m) | suc. k ↦ suc. (plus_assoc l m k) ]

` Commutativity of addition.
def plus_comm (m n : ℕ) : Id ℕ (plus m n) (plus n m) ≔ match n [
| zero. ↦ inverse ℕ (plus 0 m) m (zero_plus m)
| suc. k ↦
    concat ℕ (suc. (plus m k)) (suc. (plus k m)) (plus (suc. k) m)
      (suc. (plus_comm m k))
      (inverse ℕ (plus (suc. k) m) (suc. (plus k m)) (suc_plus k m))]
