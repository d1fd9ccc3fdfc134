` Concatenation of paths: equality is transitive.
def concat (A : Type) (x y z : A) (p : Id A x y) (q : Id A y z) : Id A x z
  ≔ refl ((w ↦ Id A x w) : A → Type) q .trr p

` The inverse of a path: equality is symmetric.
def inverse (A : Type) (x y : A) (p : Id A x y) : Id A y x
  ≔ refl ((w ↦ Id A w x) : A → Type) p .trr (refl x)
