"""What a report may state of a gate run."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentkit.runs.facts import Fact

if TYPE_CHECKING:
    from agentkit.runs.receipt import Receipt

_VERDICT_WORDS = {"green": "passed passes succeeded", "red": "failed fails", "timeout": "timed"}
# By rule: what its findings are called, and the words for them.
_ASSUMPTIONS = {
    "postulate": ("postulate(s)", ("postulate",)),
    "unsafe-pragma": ("unsafe pragma(s)", ("pragma", "unsafe terminating termination")),
    "unsafe-flag": ("unsafe flag(s)", ("flag option", "unsafe")),
    "axiom": ("axiom(s)", ("axiom",)),
    "sorry": ("use(s) of sorry", ("sorry sorries",)),
    "admitted": ("admitted proof(s)", ("admitted",)),
}
# One thing under two checkers' names, so "no axioms" is false of a library with a postulate.
_ALSO_CALLED = {
    "postulate": "axiom",
    "axiom": "postulate",
    "sorry": "admitted",
    "admitted": "sorry",
}


def receipt_facts(receipt: "Receipt") -> Iterator[Fact]:
    synonyms = _VERDICT_WORDS.get(receipt.verdict, "")
    yield Fact(key="verdict", value=receipt.verdict, phrase="{}", words=(synonyms,))
    if receipt.exit_code is not None:
        yield Fact(key="exit", value=receipt.exit_code, phrase="exit {}", words=("exit",))
    yield from _costs(receipt)
    yield from _coverage(receipt)
    yield from _diagnostics(receipt)
    # Only a command that exited 0 is audited.
    if receipt.exit_code == 0:
        yield from _findings(receipt)
    commands = (receipt.command, *(run.command for run in receipt.checker_runs))
    flags = {word for command in commands for word in command.split() if word.startswith("-")}
    flags |= {f"--{name}" for name in ("strict", "staged") if getattr(receipt, name)}
    # A file or a project file may set further flags.
    yield Fact(
        key="flags", value=frozenset(flags), phrase="with {}", words=("with under",), at_least=True
    )


def _costs(receipt: "Receipt") -> Iterator[Fact]:
    if receipt.seconds is not None:
        yield Fact(key="seconds", value=receipt.seconds, phrase="{}", unit="seconds")
    if (cpu := receipt.cpu_seconds) is not None:
        yield Fact(key="cpu", value=cpu, phrase="{} of CPU", unit="seconds", words=("cpu",))
    for name, size in (("GB", 2**30), ("MB", 2**20)) if receipt.peak_memory_bytes else ():
        yield Fact(
            key=f"peak-{name.lower()}",
            value=(receipt.peak_memory_bytes or 0) / size,
            phrase=f"{{}} {name} at the peak",
            unit="amount",
            words=(f"{name} {name[0]}iB", "peak peaked used memory rss"),
            is_detail=name == "MB",
        )


def _coverage(receipt: "Receipt") -> Iterator[Fact]:
    if coverage := receipt.coverage:
        # Agda's own tally of modules is of those that it rebuilt, in any library.
        yield Fact(
            key="files",
            value=coverage.checked,
            out_of=coverage.total,
            phrase="{} file(s) checked",
            words=("file",),
            loose_words="module",
        )
        yield Fact(
            key="unchecked",
            value=coverage.total - coverage.checked,
            out_of=coverage.total,
            phrase="{} file(s) unchecked",
            words=("file module", "unchecked missed skipped unimported"),
        )


def _diagnostics(receipt: "Receipt") -> Iterator[Fact]:
    yield Fact(key="errors", value=receipt.errors, phrase="{} error(s)", words=("error",))
    total = sum(receipt.warnings.values())
    yield Fact(key="warnings", value=total, phrase="{} warning(s)", words=("warning",))
    for code, number in receipt.warnings.items():
        phrase = f"{{}} `{code}` warning(s)"
        yield Fact(key=f"warnings.{code}", value=number, phrase=phrase, words=(code,))


def _findings(receipt: "Receipt") -> Iterator[Fact]:
    counts = Counter(finding.rule for finding in receipt.findings) | Counter(receipt.finding_counts)
    yield Fact(key="findings", value=counts.total(), phrase="{} finding(s)", words=("finding",))
    was_searched = receipt.checker is not None and "not-scanned" not in counts
    usual = "postulate" if receipt.checker == "agda" else "axiom"
    for rule in dict.fromkeys([*_ASSUMPTIONS, *counts]):
        noun, words = _ASSUMPTIONS.get(rule, (f"`{rule}` finding(s)", (rule,)))
        count = counts[rule] + counts[_ALSO_CALLED.get(rule, "")]
        if count or was_searched:
            yield Fact(
                key=f"findings.{rule}",
                value=count,
                phrase=f"{{}} {noun}",
                words=words,
                needs_subject=rule not in _ASSUMPTIONS,
                # One block may hold several postulates.
                at_least=rule in ("postulate", "axiom") and counts["postulate"] > 0,
                is_detail=not counts[rule] and rule != usual,
            )
