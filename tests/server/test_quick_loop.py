"""`load_file`, `try_terms`, `split` and `auto`, on each Agda."""

import pytest

from tests.support.served import RUNAWAY

HEAD = "module M where\nopen import Agda.Builtin.Nat\nopen import Agda.Builtin.Equality\n"


@pytest.fixture
def ask(every_agda, repo, direct):
    tools = direct(repo.root)

    def ask(tool, body=None, file="M.agda", **arguments):
        if body is not None:
            repo.write({file: HEAD + body if file == "M.agda" else body})
        answer = tools(tool, filePath=file, timeoutSeconds=6, **arguments)
        assert tool in ("fill_hole", "check_file") or not {"success", "verdict"} & set(answer)
        return answer

    return ask


def codes(answer):
    return [each["code"] for each in answer["diagnostics"]]


def fits(answer):
    return {each["term"]: each["fits"] for each in answer["results"]}


def test_a_load_lists_all_complaints_and_answers_above_an_error(ask):
    body = "f : Nat → Nat\nf n = f n\ng : Nat → Nat\ng 0 = _\nh : Nat → Nat\nh zero = ?\n"
    answer = ask("load_file", body + "h (suc n) = n\n")
    assert set(codes(answer)) == {"TerminationIssue", "CoverageIssue", "UnsolvedMetaVariables"}
    assert answer["goals"] == [{"index": 0, "line": 9, "col": 10, "goal": "Nat"}]
    assert answer["complete"]

    # The scope error hides the type error above it, until the part between is loaded.
    broken = ask("load_file", body + "h (suc n) = Set\nlate : Nat\nlate = nope\n")
    assert [each["line"] for each in broken["diagnostics"][:2]] == [12, 10]
    assert codes(broken).count("CoverageIssue") == 1 and "MissingDefinitions" not in codes(broken)
    assert (broken["complete"], broken["notLoadedFrom"], len(broken["goals"])) == (False, 10, 1)
    goal = ask("get_goal", line=9)
    assert (goal["goal"], goal["lane"]["load"], goal["notLoadedFrom"]) == ("Nat", "reused", 10)
    assert ask("type_of", expr="f")["type"] == "Nat → Nat"
    assert fits(ask("try_terms", terms=["1", "h 0"])) == {"1": "yes", "h 0": "no"}
    for tool, arguments in [("type_of", {"expr": "late"}), ("resolve_name", {"name": "late"})]:
        assert ask(tool, **arguments)["error"]["stage"] == "load"


FAULTY = """a : Nat → Nat
a zero = Set
a (suc n) = ?
computes : a 0 ≡ 0
computes = refl
b : Nat → Nat
b n with n
... | zero = nope
  where local = 1
... | suc m = m)
c : Absent → Nat
c _ = 0
uses : Nat
uses = c 0
_⊕_ : Nat → Nat → Nat
m ⊕ refl = 0
m ⊕ _ = 1
skipped : 0 ⊕ 0 ≡ 0
skipped = refl
loops : Nat
loops = loops
last : 1 ≡ 1
last = ?
"""


def test_a_load_goes_on_below_each_error_and_reports_none_that_only_follows(ask):
    answer = ask("load_file", FAULTY)
    assert sorted(each["line"] for each in answer["diagnostics"]) == [5, 11, 13, 14, 19, 23]
    goals = [(each["line"], each["goal"], each["index"]) for each in answer["goals"]]
    assert goals == [(6, "Nat", None), (26, "1 ≡ 1", None)]
    after = ask("type_of", expr="a")
    assert (after["type"], after["lane"]["load"], after["notLoadedFrom"]) == (
        "Nat → Nat",
        "reused",
        5,
    )
    lost = ask("load_file", "open import Absent\nx : Nat\nx = its\n")
    assert [each["line"] for each in lost["diagnostics"]] == [4]


def test_bound_variables_do_not_take_an_earlier_answer_s_names(ask):
    types = {
        "comm": "(m n : Nat) → m + n ≡ n + m",
        "other": "(x y : Nat) → x ≡ y",
        "λ (a : Nat) → comm a": "(a n : Nat) → a + n ≡ n + a",
        "λ (b : Nat) → other b": "(b y : Nat) → b ≡ y",
    }
    postulates = f"postulate\n  comm : {types['comm']}\n  other : {types['other']}\n"
    ask("load_file", postulates + "f : (j k : Nat) → j ≡ k\nf = ?\n")
    for scope in ({}, {"line": 8}):
        assert {each: ask("type_of", expr=each, **scope)["type"] for each in types} == types
        assert ask("get_goal")["goal"] == "(j k : Nat) → j ≡ k"

    def times_asked():
        answer = ask("type_of", expr="comm", verbose=True)
        assert answer["type"] == types["comm"]
        return sum("Cmd_infer" in line for line in answer["lane"]["iotcm"])

    assert times_asked() == 1
    ask("try_terms", terms=["λ p q → other q p"])
    assert times_asked() > 1


def test_agda_mcp_s_keys_name_the_metas_the_requests_and_the_reset(ask):
    ask("load_file", "x : Nat\nx = _\ny : 1 ≡ 1\ny = ?\n")
    found = ask("check_file")["diagnostics"][0]["involved"]
    (meta,) = found["metas"]
    assert (meta["type"], meta["range"]["startLine"]) == ("Nat", 5)
    assert found["metaTypes"][0].endswith(("M.agda:5,5-6", "M.agda:5.5-6"))
    (sent,) = ask("type_of", expr="x", verbose=True)["lane"]["iotcm"]
    assert sent.startswith("IOTCM ") and sent.endswith('(Cmd_infer_toplevel Normalised "x")')
    assert ask("auto")["resetMs"] > 0


def test_yes_is_said_only_of_a_term_that_leaves_nothing_open(ask):
    body = "k : {x : Nat} → x ≡ x → Nat\nk _ = 0\nf : Nat → Nat\nf zero = 0\nf (suc n) = {!!}\n"
    quick = {
        "suc n": "yes",
        "k {n} refl": "yes",
        "k refl": "undecided",
        "_": "undecided",
        "let unused : Nat; unused = _ in n": "undecided",
        "? + n": "partial",
        "refl": "no",
        "nope": "no",
        "n) (n": "no",
    }
    goal = ask("get_goal", body)
    answer = ask("try_terms", terms=list(quick))
    assert fits(answer) == quick
    assert answer["results"][5]["goals"] == ["Nat"]
    assert answer["results"][7]["error"]["code"] == "NotInScope"
    again = ask("get_goal")
    assert (again["context"], again["lane"]["load"]) == (goal["context"], "reused")
    partial = "let g : Nat → Nat; g = λ { zero → 0 } in g n"
    slow = {"f n": "yes", "f (suc n)": "no", "f ?": "partial", partial: "no", partial + " ": "no"}
    assert fits(ask("try_terms", terms=list(slow))) == slow


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("f g : Nat → Nat\nf n = g n\ng n = ?\n", {"f n": "no", "n": "yes"}),
        ("mutual\n  f : Nat\n  f = ?\n  g : Nat\n  g = f\n", {"g": "no"}),
        ("f : Nat\nf = h\n  where\n  h : Nat\n  h = ?\n", {"f": "no"}),
        ("p : 1 ≡ 1\np = refl {x = ?}\n", {"2": "no", "1": "yes"}),
        ("x : Nat\nx = ?\np : x ≡ 1\np = refl\n", {"2": "no", "1": "yes"}),
        ("T : Set\nT = ?\ny : T\ny = ?\n", {"0": "undecided"}),
        (
            "k : ({n : Nat} → n ≡ n) → Nat\nk _ = 0\nx = k ?\n",
            {"refl": "yes", "λ {n} → refl": "yes"},
        ),
        ("data D : Set where\n  c : ? → D\n", {"D → D": "no", "D": "yes"}),
    ],
    ids=["ahead", "mutual", "where", "solved", "awaited", "frozen", "hidden", "positivity"],
)
@pytest.mark.parametrize("every_agda", ["system-agda", "agda_2_8"], indirect=True)
def test_a_term_is_judged_with_all_that_depends_on_the_hole(ask, body, expected):
    last = body.count("?") - 1
    before = ask("get_goal", body, holeIndex=last)["goal"]
    assert fits(ask("try_terms", holeIndex=last, terms=list(expected))) == expected
    assert ask("get_goal", holeIndex=last)["goal"] == before


def test_terms_at_an_operator_s_goal_take_no_reload(ask):
    ask("load_file", "p : (n : Nat) → n ≡ n\np n = ?\n")
    for _ in range(2):
        answer = ask("try_terms", terms=["refl", "refl {x = n}"])
        assert (set(fits(answer).values()), answer["lane"]["load"]) == ({"yes"}, "reused")
    goal = ask("get_goal")
    assert (goal["goal"], goal["lane"]["load"]) == ("n ≡ n", "reused")
    assert ask("split", variables=["n"])["clauses"] == ["p zero = ?", "p (suc n) = ?"]
    assert ask("auto")["term"] == "refl"


SPLITS = {
    "where": (
        "f : Nat → Nat\nf n = n + {! !} where a = 1\n                      b = 2\n",
        ["n"],
        "f zero = zero + ? where a = 1\n                        b = 2\n"
        "f (suc n) = (suc n) + ? where a = 1\n                              b = 2\n",
    ),
    "local": (
        "f : Nat\nf = g 0\n  where g : Nat → Nat\n        g m = ?\n",
        ["m"],
        "        g zero = ?\n        g (suc m) = ?\n",
    ),
    "with": ("f : Nat → Nat\nf n with n\n... | m = ?\n", "m", "... | zero = ?\n... | suc m = ?\n"),
    "absurd": ("f : 0 ≡ 1 → Nat\nf p = ?\n", ["p"], "\nf ()\n"),
    "braces": ("f : Nat → Nat\nf = λ { x → ? }\n", ["x"], "λ { zero → ? ; (suc x) → ? }\n"),
    "layout": ("f : Nat → Nat\nf = λ where\n  x → ?\n", ["x"], "  zero → ?\n  (suc x) → ?\n"),
    "arguments": ("f : (a b : Nat) → Nat\nf = ?\n", [], "\nf a b = ?\n"),
    "constructor": ("p : 1 ≡ 1\np = ?\n", [], "\np = refl\n"),
    "refine": ("f : Nat\nf = suc {! _+_ !}\n", [], "\nf = suc (? + ?)\n"),
}


def test_a_split_is_written_in_place_and_loads(ask, repo):
    for body, variables, ending in SPLITS.values():
        answer = ask("split", body, variables=variables, apply=True)
        assert "error" not in answer and repo.read("M.agda").endswith(ending), answer
        loaded = ask("load_file")
        assert (loaded["diagnostics"], loaded["lane"]["load"]) == ([], "reused")
        assert loaded["goals"] == answer["goals"]
    refused = ask("split", "f : Nat\nf = ?\n", apply=True)["error"]
    assert "zero, suc" in refused["message"] and repo.read("M.agda").endswith("f = ?\n")
    assert ask("split", term="suc")["clauses"] == ["f = suc ?"]
    assert repo.read("M.agda").endswith("f = ?\n")


def test_a_split_mends_what_agda_prints_but_cannot_read(ask, repo):
    repo.write(
        {
            "Coin.agda": "module Coin where\ndata Coin : Set where heads tails : Coin\n"
            "record Pair : Set where\n  field fst snd : Coin\n",
            "Far.agda": "module Far where\nopen import Coin public using ()"
            " renaming (Coin to C; Pair to P)\n",
        }
    )
    general = (
        "open import Agda.Primitive\nopen import Agda.Builtin.List\n"
        "variable\n  a : Level\n  A : Set a\n  xs : List A\n"
        "f : xs ≡ xs → Nat → Nat\nf {xs = ys} p n = ?\n"
    )
    for body, variables in [
        (general, ["ys"]),
        ("open import Far\nf : C → Nat\nf c = ?\n", ["c"]),
        ("open import Far\nf : P\nf = ?\n", []),
        ("import Agda.Builtin.Sigma as S\nf : Nat\nf = S.fst {B = λ _ → Nat} ?\n", []),
    ]:
        answer = ask("split", body, variables=variables, apply=True)
        assert "error" not in answer, answer
        loaded = ask("load_file")
        assert (loaded["diagnostics"], len(loaded["goals"])) == ([], 2), repo.read("M.agda")


def test_a_split_keeps_a_literate_file_s_other_bytes(ask, repo):
    code = "module L where\n  open import Agda.Builtin.Nat\n  f : Nat → Nat\n  f 𝕟 = {!!} -- why\n"
    text = f"\ufeff# f n = ?\n```agda\n{code}```\nf n = ?\n".replace("\n", "\r\n")
    ask("split", text, "L.lagda.md", variables=["𝕟"], apply=True)
    assert repo.read("L.lagda.md") == text.replace("f 𝕟 = {!!}", "f zero = ?\r\n  f (suc 𝕟) = ?")


def test_auto_finds_a_term_that_fits_and_leaves_the_hole(ask):
    body = "postulate\n  A B : Set\n  ab : A → B\nf : A → B\nf a = ?\n"
    assert ask("auto", body, timeoutMs=100)["outcome"] == "no-solution"
    found = ask("auto", hints=["ab"], timeoutMs=2000)
    assert (found["outcome"], found["term"]) == ("found", "ab a")
    wrong = ask("auto", hints=["ba"])
    assert (wrong["outcome"], wrong["error"]["stage"]) == ("error", "hints")
    assert ask("get_goal")["goal"] == "B"


def test_a_runaway_search_or_term_is_interrupted_and_agda_is_kept(ask):
    text = RUNAWAY + "slow : spin 60 true ≡ true\nslow = ?\n"
    pid = ask("load_file", text, "Runaway.agda")["lane"]["pid"]
    answer = ask("auto", None, "Runaway.agda", timeoutMs=100)
    assert (answer["outcome"], answer["lane"]["pid"]) == ("no-solution", pid)
    after = ask("type_of", None, "Runaway.agda", expr="true")
    assert (after["type"], after["lane"]["pid"]) == ("Bool", pid)


def test_fill_hole_mends_a_file_that_fails_only_for_its_hole(ask, repo):
    rewrite = "f : (n : Nat) → n ≡ 0 → n ≡ 0\nf n p rewrite {!!} = refl\n"
    assert ask("fill_hole", rewrite, candidate="p")["status"] == "ok"
    assert ask("fill_hole", candidate="n")["status"] == "type_error"
    with_ = "f : Nat → Nat\nf n with {!!}\n... | zero = 0\n... | suc m = m\n"
    assert ask("fill_hole", with_, candidate="n + 1", apply=True)["status"] == "ok"
    assert "with (n + 1)\n" in repo.read("M.agda")


def test_fill_hole_finds_a_scope_error_without_a_batch_run(ask, repo):
    answer = ask("fill_hole", "f : Nat → Nat\nf n = suc ?\n", candidate="n + nope")
    (found,) = answer["diagnostics"]
    assert (found["code"], found["line"], found["col"]) == ("NotInScope", 5, 16)
    assert (answer["status"], answer["verdict"]["exitCode"]) == ("type_error", None)
    assert not list(repo.root.glob(".git/agentkit/server/mirrors/*/trials"))


def test_a_goal_that_agda_cannot_read_back_still_takes_a_right_term(ask):
    body = (
        "f : Nat → Nat\nf n with n + n\n... | zero = 0\n... | suc _ = 1\n"
        "same : ∀ n → f n ≡ f n\nsame n with 0\n... | _ = ?\n"
    )
    assert fits(ask("try_terms", body, terms=["refl", "n"])) == {"refl": "yes", "n": "no"}


def test_auto_shows_a_term_whose_names_are_out_of_scope(ask, repo):
    repo.write(
        {
            "A.agda": "module A where\npostulate B : Set\nrecord R : Set where field b : B\n",
            "Facade.agda": "module Facade where\nopen import A\nS = R\nC = B\n",
        }
    )
    answer = ask("auto", "open import Facade\nf : S → C\nf r = ?\n")
    assert answer["outcome"] == "out-of-scope" and "A.R.b" in answer["term"]


def test_auto_is_no_error_where_agda_prints_a_term_that_it_rejects(ask):
    body = "open import Agda.Builtin.Sigma\npostulate P : Nat → Set\n"
    body += "f : (∀ n → P n) → ((m , n) : Σ Nat λ _ → Nat) → P m\nf all = ?\n"
    assert ask("auto", body)["outcome"] in ("found", "no-solution")
