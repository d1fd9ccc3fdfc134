"""The demo's steps. Each states the exit code that it expects, so none can pass by being told."""

import json
import re
import textwrap
from pathlib import Path

import anyio

from agentkit.demo.client import check, connect
from agentkit.demo.workshop import Workshop
from agentkit.errors import AgentkitError
from agentkit.terminal import say

MODULE = "src/Peano/Addition.lagda.md"
LAST_PROOF = "+-assoc (suc l) m n = cong suc (+-assoc l m n)\n"
WRONG_STEP = "cong suc (+-comm m n)"
RIGHT_STEP = "trans (cong suc (+-comm m n)) (sym (+-suc n m))"
WRONG_PROOF = f"+-comm zero    n = sym (+-zero n)\n+-comm (suc m) n = {WRONG_STEP}"
NEW_LEMMA = f"\n+-comm : (m n : Nat) → m + n ≡ n + m\n{WRONG_PROOF}\n"
ORDER = "src/Peano/Order.lagda.md"
WEAKENING = {"∀ m n → m ≤ m + n": "∀ m n → 0 ≤ m + n", "s≤s (m≤m+n m n)": "z≤n"}

# What the script writes into the scaffold, by the label of the bullet that it answers.
REPORT_TEXT = {
    "Issue or pull request": "none.",
    "Tools used": "`check_file` twice on one module, and `check_project` once.",
    "What worked": "The first `check_file` call was rejected, and its answer named the line of "
    "the wrong step. After the repair, the whole-library gate passed.",
    "What was awkward or missing": "A script has no opinion to give.",
    "Command line comparison": "The gate showed the same error from the shell.",
}
REPORT_OPENING = (
    "This session is scripted: no model took part. The script added the commutativity of "
    "addition to the example library, first with a wrong inductive step and then by proof search, "
    "using only the builtins that ADR-001 allows."
)


def run_demo(folder: Path | None) -> None:
    workshop = Workshop(folder)
    say("The client in this demo is scripted. Its calls, Agda's answers and the gate are real.")
    _install(workshop)
    say("\n2. Search finds a lemma by the shape of its type")
    workshop.run("agentkit search --type '_ + suc _ ≡ _'")
    try:
        anyio.run(_prove_a_lemma, workshop)
    except* AgentkitError as group:
        raise _first(group) from None
    _weaken_a_lemma(workshop)
    _write_a_report(workshop)
    say("\n8. Build the evidence site")
    site = json.loads(workshop.run("agentkit site build --json", show=False))["path"]
    say(f"   Its runs are labelled as scripted. Open:\n{Path(site, 'index.html')}")


def _install(workshop: Workshop) -> None:
    say(f"\n1. Install agentkit in a copy of the example library, {workshop.root}")
    workshop.run("git init --quiet --initial-branch=main", show=False)
    _commit_all(workshop, "Start the library", show=False)
    workshop.run("agentkit init --yes")
    # The example's sources are public, so its runs may quote them.
    workshop.replace("agentkit.yaml", "\ngate:", "\nreports:\n  include_content: true\ngate:")
    _commit_all(workshop, "Install agentkit", show=False)
    workshop.run("git switch --quiet --create commutativity", show=False)


async def _prove_a_lemma(workshop: Workshop) -> None:
    async with connect(workshop) as client:
        say("\n3. The scripted client adds a lemma with a wrong step")
        workshop.replace(MODULE, LAST_PROOF, LAST_PROOF + NEW_LEMMA)
        await check(client, "check_file", passes=False, filePath=MODULE)

        say("\n4. The gate goes red with make's own code, and blocks the commit")
        workshop.run("agentkit gate", expect=2)
        _commit_all(workshop, "Prove +-comm", expect=1)

        say("\n5. Proof search finds the induction, and the commit goes through")
        say(f"   By hand the step is `{RIGHT_STEP}`. The script leaves a hole.")
        workshop.replace(MODULE, WRONG_PROOF, "+-comm m n = ?")
        workshop.run(f"agentkit prove {MODULE} --seconds 60 --apply")
        await check(client, "check_file", passes=True, filePath=MODULE)
        await check(client, "check_project", passes=True)
        _commit_all(workshop, "Prove +-comm")


def _weaken_a_lemma(workshop: Workshop) -> None:
    say("\n6. The script weakens another lemma. It still checks, and the review catches it")
    for old, new in WEAKENING.items():
        workshop.replace(ORDER, old, new)
    workshop.run("agentkit review", expect=1)
    workshop.run(f"git restore {ORDER}", show=False)
    say("   It restores the lemma.")
    workshop.run("agentkit review")


def _write_a_report(workshop: Workshop) -> None:
    say("\n7. A field report with a wrong count is refused, and the corrected one passes")
    report = json.loads(workshop.run("agentkit report new commutativity --json"))["path"]
    path = workshop.root / report
    path.write_text(_fill(path.read_text(encoding="utf-8")), encoding="utf-8")
    workshop.replace(report, "check_file 2", "check_file 5")
    say("   The script fills it in, and claims five check_file calls.")
    workshop.run("agentkit report check", expect=1)
    workshop.replace(report, "check_file 5", "check_file 2")
    say("   It corrects the count.")
    workshop.run("agentkit report check")
    _commit_all(workshop, "Add the field report", show=False)


def _fill(scaffold: str) -> str:
    def wrapped(text: str, indent: str = "") -> str:
        return textwrap.fill(text, 80, subsequent_indent=indent, break_on_hyphens=False)

    def answer(bullet: re.Match[str]) -> str:
        return wrapped(bullet[1] + REPORT_TEXT[bullet[2]], "   ")

    text = re.sub(r"(?m)^(# .*?)FILL.*", r"\1a scripted proof of commutativity", scaffold)
    text = re.sub(r"(?m)^(\+  \*\*(.+?)\*\*[.:] +)FILL.*(?:\n   .*)*", answer, text)
    return re.sub(r"(?m)^FILL.*(?:\n.+)*", wrapped(REPORT_OPENING), text)


def _commit_all(workshop: Workshop, message: str, expect: int = 0, show: bool = True) -> None:
    workshop.run("git add --all", show=False)
    workshop.run(f"git commit --quiet --message '{message}'", expect, show)


def _first(group: BaseExceptionGroup[AgentkitError]) -> AgentkitError:
    """The SDK's task groups wrap whatever is raised inside them."""
    error = group.exceptions[0]
    return _first(error) if isinstance(error, BaseExceptionGroup) else error
