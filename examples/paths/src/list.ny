import "nat"

` Finite lists.
def List (A : Type) : Type ≔ data [ nil. | cons. (x : A) (xs : List A) ]

` One list after another.
def append (A : Type) (xs ys : List A) : List A ≔ match xs [
| nil. ↦ ys
| cons. x rest ↦ cons. x (append A rest ys)]

` The number of elements of a list.
def length (A : Type) (xs : List A) : ℕ ≔ match xs [
| nil. ↦ zero.
| cons. _ rest ↦ suc. (length A rest)]

` The empty list is a right unit of appending.
def append_nil (A : Type) (xs : List A) : Id (List A) (append A xs nil.) xs
  ≔ match xs [
| nil. ↦ nil.
| cons. x rest ↦ cons. (refl x) (append_nil A rest)]

` Appending lists adds their lengths.
def length_append (A : Type) (xs ys : List A)
  : Id ℕ (length A (append A xs ys)) (plus (length A ys) (length A xs))
  ≔ match xs [
| nil. ↦ refl (length A ys)
| cons. _ rest ↦ suc. (length_append A rest ys)]
