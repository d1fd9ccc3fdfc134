"""A Narya project's review, which compares text. `«a¦b»` is `a` at the base and `b` at the head."""

import re

from agentkit.review.text import review_lines
from tests.review.conftest import kinds_by_name
from tests.support.repository import Repository

FILES = {
    "nat": "def ℕ : Type ≔ data [ «¦| »zero. | suc. (_ : ℕ) ]\n"
    "def plus (m n : ℕ) : ℕ ≔ match n [ zero. ↦ m | suc. k ↦ suc. (plus m k) ]",
    "quiet": "«` Old.¦{` New. `}»\ndef t («m¦k» : ℕ) «:¦\n  :» ℕ «→¦->» Id ℕ «m m¦k k» «≔¦:=» "
    "«x ↦ refl m¦y |-> refl k»",
    "weaker": "def t (m n : ℕ) : Id ℕ m «n¦m» ≔ p",
    "shifted": "def t «(n : ℕ) :¦: (n : ℕ) →» Id ℕ n n ≔ «¦n ↦ »refl n",
    "untyped": "def t ≔ refl («0¦1» : ℕ)",
    "deep": "def a : ℕ ≔ «1¦2»\ndef b : ℕ ≔ a\ndef t : Id ℕ b b ≔ refl b",
    "record": "def R : Type ≔ sig («size¦width» : ℕ)\ndef t (r : R) : ℕ ≔ 0",
    "notation": 'notation(1) m "⊕" n ≔ plus «m n¦n m»\ndef t : Id ℕ (0 ⊕ 1) 1 ≔ refl 1',
    "shadow": "«¦def plus (m n : ℕ) : ℕ ≔ 0»\ndef t : Id ℕ (plus 0 0) 0 ≔ refl 0",
    "axioms": "axiom old : Id ℕ 0 1\ndef via : Id ℕ 0 1 ≔ old",
    "assumed": 'import "axioms"\ndef t : Id ℕ 0 1 ≔ «p¦via»',
    "circular": "def t : Id ℕ 0 1 ≔ «p¦t»",
    "unfinished": "def t : Id ℕ 0 1 ≔ «p¦?»",
    "cut": "«¦quit»\ndef t : Id ℕ 7 7 ≔ refl 7",
    "renamed": "def «old_name¦fresh» : ℕ ≔ 5\ndef t : Id ℕ «old_name¦fresh» 5 ≔ refl 5",
    "broken": "def t : ℕ ≔ 0 «¦{`»",
}


def side(number):
    return {
        f"{name}.ny": ('import "nat"\n' if name != "nat" else "")
        + re.sub("«(.*?)¦(.*?)»", lambda found: found[number], text, flags=re.DOTALL)
        for name, text in FILES.items()
    }


def test_each_kind_of_change_is_seen_in_text(tmp_path, reviewed):
    repo = Repository.create(tmp_path / "library", side(1))
    repo.write(side(2))
    run = reviewed(repo)
    assert kinds_by_name(run) == {
        "weaker.t": {"statement"},
        "shifted.t": {"proof"},
        "untyped.t": {"statement"},
        "deep.a": {"proof"},
        "deep.t": {"meaning"},
        "record.R": {"meaning", "proof"},
        "record.t": {"meaning"},
        "notation.notations.«_ ⊕ _»": {"statement"},
        "notation.t": {"statement"},
        "shadow.plus": {"added"},
        "shadow.t": {"statement"},
        "assumed.t": {"assumption", "proof"},
        "circular.t": {"assumption", "proof"},
        "unfinished.t": {"assumption", "proof"},
        "cut.t": {"removed"},
        "renamed.fresh": {"moved"},
    }
    assert run.unknown == ("broken",)
    assert "This compared source text" in "\n".join(review_lines(run))
