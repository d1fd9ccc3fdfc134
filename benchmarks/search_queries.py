"""Model-written queries. Each pattern was written from the name of the lemma beside it, without
reading that lemma's type, after the matcher was tuned on others."""

_NAT, _LIST = "Data.Nat.Properties.", "Data.List.Properties."
_INTEGER, _BOOL = "Data.Integer.Properties.", "Data.Bool.Properties."

PATTERNS = [
    ("?a * ?b * ?c ≡ ?a * (?b * ?c)", f"{_NAT}*-assoc"),
    ("_ * 0 ≡ 0", f"{_NAT}*-zeroʳ"),
    ("m + n ∸ n ≡ m", f"{_NAT}m+n∸n≡m"),
    ("_ ≤ _ → _ ≢ _ → _ < _", f"{_NAT}≤∧≢⇒<"),
    ("_ ∸ _ ≤ _", f"{_NAT}m∸n≤m"),
    ("?n ⊔ ?n ≡ ?n", f"{_NAT}⊔-idem"),
    ("pred _ ≤ _", f"{_NAT}pred[n]≤n"),
    ("_ ≤ _ → _ * _ ≤ _ * _", f"{_NAT}*-monoʳ-≤"),
    ("?n / 1 ≡ ?n", "Data.Nat.DivMod.n/1≡n"),
    ("gcd ?a ?b ≡ gcd ?b ?a", "Data.Nat.GCD.gcd-comm"),
    ("length (map _ ?xs) ≡ length ?xs", f"{_LIST}length-map"),
    ("reverse (_ ++ _) ≡ _ ++ _", f"{_LIST}reverse-++"),
    ("take _ _ ++ drop _ _ ≡ _", f"{_LIST}take++drop≡id"),
    ("length (filter _ _) ≤ _", f"{_LIST}length-filter"),
    ("_ ∷ _ ≡ _ ∷ _ → _ × _", f"{_LIST}∷-injective"),
    ("Any _ (_ ++ _) → _ ⊎ _", "Data.List.Relation.Unary.Any.Properties.++⁻"),
    ("?i - ?i ≡ 0ℤ", f"{_INTEGER}+-inverseʳ"),
    ("- (_ + _) ≡ _", f"{_INTEGER}neg-distrib-+"),
    ("?b ∨ true ≡ true", f"{_BOOL}∨-zeroʳ"),
    ("lookup (map _ _) _ ≡ _", "Data.Vec.Properties.lookup-map"),
    ("toℕ _ ≡ toℕ _ → _ ≡ _", "Data.Fin.Properties.toℕ-injective"),
    ("?x ⁻¹ ⁻¹ ≈ ?x", "Algebra.Properties.Group.⁻¹-involutive"),
    ("_ ≅ _ → _ ≅ _ → _ ≅ _", "Setoid.Homomorphisms.Isomorphisms.≅-trans"),
    ("epi _ _ → epi _ _ → epi _ _", "Setoid.Homomorphisms.Properties.⊙-epi"),
    ("hom ?A ?A", "Setoid.Homomorphisms.Basic.𝒾𝒹"),
    ("_ ≅ Lift-Alg _ _ _", "Setoid.Homomorphisms.Isomorphisms.Lift-≅"),
    ("mon _ _ → _ ≤ _", "Setoid.Subalgebras.Basic.mon→≤"),
    ("_ ⊧ _ ≈ _ → _ ≅ _ → _ ⊧ _ ≈ _", "Setoid.Varieties.Properties.⊧-I-invar"),
    ("hom (𝑻 _) _", "Setoid.Terms.Properties.lift-hom"),
    ("hom _ _ → Con _ _", "Setoid.Homomorphisms.Kernels.kercon"),
]

WORDS = [
    "kernel of a composite",
    "first isomorphism theorem",
    "subalgebra of a product",
    "commutativity of multiplication",
    "length of a reversed list",
    "free algebra satisfies the identities of its class",
    "decidable equality",
    "inverse of a surjective function",
]

NAMES = ["⊙-hom", "assoc", "Lift", "Properties.map", "≤", "ker", "no-such-name"]
