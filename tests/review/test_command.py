"""`agentkit review`, and the places where people meet its result."""

import re

import pytest
from markdown_it import MarkdownIt

from agentkit.errors import AgentkitError
from agentkit.project.checkout import find_checkout
from agentkit.review.makefile import lines_behind
from agentkit.review.markdown import annotations, markdown_lines
from agentkit.review.revisions import doubt_about_base, resolve_revisions
from agentkit.review.summary import marked
from agentkit.review.text import review_lines
from agentkit.runs.identity import now
from agentkit.runs.redaction import Disclosure
from agentkit.runs.review import Change, ReviewRun
from tests.server.conftest import direct  # noqa: F401
from tests.support.installing import cli
from tests.support.reports import filled
from tests.test_workflow import generated, step

ORDER = "src/Peano/Order.lagda.md"


def review_of(*changes, **fields):
    run_id = "review-20261225-000000-abcdef"
    return ReviewRun(id=run_id, started=now(), base="a" * 40, changes=changes, **fields)


def test_a_weakening_from_the_branch_to_the_site(library, direct):  # noqa: F811
    library.git("switch", "--quiet", "--create", "topic")
    library.replace(ORDER, "∀ m n → m ≤ m + n", "∀ m n → 0 ≤ m + n")
    library.replace(ORDER, "s≤s (m≤m+n m n)", "z≤n")
    library.commit("Weaken")
    files = sorted(each for each in library.root.rglob("*") if ".git" not in each.parts)

    shown = library.agentkit("review", expect=1).stdout
    assert shown.startswith(f"statement   Peano.Order.m≤m+n  {ORDER}:38\n")
    assert "∀ m n → [-m-] ≤ m + n" in shown and "∀ m n → {+0+} ≤ m + n" in shown
    assert files == sorted(each for each in library.root.rglob("*") if ".git" not in each.parts)
    ranged = library.agentkit("review", "main..topic", "--json", expect=1).json
    assert [(e["name"], e["kind"]) for e in ranged["changes"]] == [
        ("Peano.Order.m≤m+n", "statement")
    ]
    assert library.agentkit("review", "HEAD", "--json").json["changes"] == []
    assert direct(library.root)("review_changes")["counts"] == {"statement": 1}

    report = library.root / library.agentkit("report", "new", "weaker").stdout.strip()
    honest = filled(report.read_text())
    assert "> - statement: `Peano.Order.m≤m+n`" in honest
    report.write_text(honest)
    library.agentkit("report", "check")
    library.agentkit("site", "build", "--out", library.root.parent / "site")
    pages = [each.read_text() for each in (library.root.parent / "site").rglob("*.html")]
    assert sum("<del>m</del> ≤ m + n" in page for page in pages) == 2

    def rules(text):
        report.write_text(text)
        [checked] = library.agentkit("report", "check", "--json", expect=1).json["reports"]
        return {each["rule"] for each in checked["findings"]}

    silent = re.sub(r"(?m)^>.*\n", "", honest)
    assert "claim-fact" in rules(
        honest.replace("\n+  **Tools used", "\nNo statement changed.\n\n+  **Tools used")
    )
    assert "run-left-out" in rules(re.sub(r"`review-[^`]*` \([^)]*\),?", "", silent))
    assert "review-unstated" in rules(re.sub(r"(?s)> Review.*", r"<!--\n\g<0>-->\n", honest))
    assert "review-unstated" in rules(silent)
    library.agentkit("report", "refresh", report)
    library.agentkit("report", "check")


def test_the_workflows_step_writes_the_summary_and_fails_only_on_an_error(library, tmp_path):
    command = step(generated(library), "Show what changed")["run"]
    library.commit("Install")
    base = library.git("rev-parse", "HEAD")
    library.replace(ORDER, "∀ m n → m ≤ m + n", "∀ m n → 0 ≤ m + n")
    library.replace(ORDER, "s≤s (m≤m+n m n)", "z≤n")
    summary = tmp_path / "summary.md"

    def run_step(base, expect):
        variables = {"BASE": base, "GITHUB_STEP_SUMMARY": str(summary)}
        return library.run("bash", "-e", "-c", command, env=variables, expect=expect)

    assert f"::warning file={ORDER},line=38,title=statement" in run_step(base, expect=0).stderr
    assert "<del>m</del> ≤ m + n" in summary.read_text()
    assert "names no commit" in run_step("0" * 40, expect=1).stderr


def test_the_base_is_where_the_branch_began(repo):
    start = repo.git("rev-parse", "HEAD")
    repo.write({"a": "1"})
    repo.commit("On main")
    main = repo.git("rev-parse", "HEAD")
    checkout = find_checkout(repo.root)
    assert resolve_revisions(checkout, None) == (main, None)
    assert resolve_revisions(checkout, f"main..{start}") == (main, start)
    repo.git("switch", "--quiet", "--create", "topic", start)
    repo.write({"b": "1"})
    repo.commit("On the branch")
    topic = repo.git("rev-parse", "HEAD")
    repo.git("remote", "add", "origin", str(repo.root))
    repo.git("fetch", "--quiet", "origin")
    repo.git("branch", "--set-upstream-to", "origin/topic")
    assert resolve_revisions(checkout, None) == resolve_revisions(checkout, "main") == (start, None)
    assert resolve_revisions(checkout, "main...topic") == (start, topic)
    with pytest.raises(AgentkitError, match="`--all` names no commit"):
        resolve_revisions(checkout, "--all")


@pytest.mark.parametrize("is_bare", [False, True])
def test_only_a_bare_origins_head_names_the_trunk(repo, tmp_path, is_bare):
    main = repo.git("rev-parse", "HEAD")
    repo.git("switch", "--quiet", "--create", "later")
    repo.write({"a": "1"})
    repo.commit("On the branch")
    later, origin = repo.git("rev-parse", "HEAD"), repo.root
    if is_bare:
        repo.git("clone", "--quiet", "--bare", ".", str(origin := tmp_path / "origin.git"))
    repo.git("clone", "--quiet", str(origin), str(tmp_path / "second"))
    base = resolve_revisions(find_checkout(tmp_path / "second"), None).base
    assert base == (later if is_bare else main)
    assert bool(doubt_about_base(tmp_path / "second")) == is_bare


def test_a_branch_that_is_its_own_base_says_so(library):
    library.git("switch", "--quiet", "--create", "topic")
    library.git("remote", "add", "origin", "colleague.invalid:library")
    library.git("update-ref", "refs/remotes/origin/topic", "HEAD")
    library.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/topic")
    assert "run `agentkit review main`" in cli(library, "review").stdout
    assert cli(library, "review", "main", "--json").json["findings"] == []


def test_one_definition_under_many_theorems_is_one_cause():
    cause = Change(name="M.p", kind="proof", before="p = 1", after="p = 2")
    under = (
        Change(name=f"M.t{n}", kind="meaning", because=("M.q", "M.p"), causes=("M.p",))
        for n in range(200)
    )
    lines = list(review_lines(review_of(*under, cause)))
    assert lines[0] == "meaning     M.p changed, under 200 statements"
    assert "  M.t0 → M.q → M.p" in lines and len(lines) < 10


def test_a_new_theorem_is_shown_with_its_hypotheses():
    added = Change(name="M.t", kind="added", parameters=("(h : ⊥)",))
    assert next(review_lines(review_of(added))) == "added       given (h : ⊥): M.t"


def test_statements_that_read_the_same_give_their_cause_once():
    same = {"kind": "statement", "file": "M.agda", "parameters": ("(n : ℕ)",)}
    same |= {"before": "(n : ℕ) → k ≡ n", "after": "(n : ℕ) → k ≡ n", "because": ("k was A.k",)}
    lines = list(review_lines(review_of(Change(name="M.a", **same), Change(name="M.b", **same))))
    assert lines[:3] == ["statement   2 declarations of M.agda", "  k was A.k", "  M.a, M.b"]


def test_a_long_definition_shows_the_lines_around_its_change():
    before = "\n".join(f"f {n} = {n}" for n in range(30))
    _, after = marked(before, before.replace("= 15", "= 0"))
    shown = "".join(text for text, _ in after).splitlines()
    assert "f 15 = 0" in shown and shown.count("…") == 2 and len(shown) == 13


def test_added_names_give_their_module_once():
    added = (Change(name=name, kind="added") for name in ("M.a", "N.b", "M.c"))
    assert next(review_lines(review_of(*added))) == "added       M.{a, c}, N.b"


def test_users_text_stays_text_in_a_pull_request():
    hostile = "`</pre><script>[a](b) *c*\n\n::error::d %0A"
    run = review_of(
        Change(name=hostile, kind="statement", file="a,b:c.agda", line=3, before="x", after=hostile)
    )
    markdown = "\n".join(markdown_lines(run))
    html = MarkdownIt().render(markdown)
    assert not re.search("<script|<a |<em", html) and "\n::" not in markdown
    [annotation] = annotations(run)
    assert annotation.startswith("::warning file=a%2Cb%3Ac.agda,line=3,title=statement%3A ")
    assert "\n" not in annotation and annotation.endswith("d %250A")


def test_a_private_copy_holds_no_name():
    change = Change(name="Secret.t", kind="statement", file="Secret.agda", before="Secret")
    run = review_of(change, unknown=("Secret",), project="Secret")
    copy = run.redacted(Disclosure(names=False))
    assert "Secret" not in repr(copy) and copy.counts == run.counts
    assert run.discloses_names() and not copy.discloses_names()


MAKEFILE = """\
AGDA ?= agda # The program.
FLAGS = --safe
OTHER = 1
include local.mk
all: check
check: list
\t$(AGDA) $(FLAGS) \\
\t  Everything.agda
list:
\t./list.sh
clean:
\trm $(OTHER)
.PHONY: clean check
"""


def test_only_the_lines_behind_the_gates_goal_count():
    assert lines_behind(["check"], MAKEFILE) == [
        *("AGDA ?= agda", "FLAGS = --safe", "include local.mk", "check: list"),
        *("$(AGDA) $(FLAGS) Everything.agda", "list:", "./list.sh", ".PHONY: check"),
    ]
    assert "all: check" in lines_behind([], MAKEFILE)
