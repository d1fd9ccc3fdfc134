"""What a report may state of a run of calls."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agentkit.runs.facts import Fact

if TYPE_CHECKING:
    from agentkit.runs.calls import Call, CallsRun

_OUTCOME_WORDS = {"ok": "green passed succeeded accepted", "rejected": "red failed"}


def calls_facts(run: "CallsRun") -> Iterator[Fact]:
    yield from _of_calls(run.log, None, run.incomplete)
    for tool in run.calls:
        yield from _of_calls([call for call in run.log if call.tool == tool], tool, run.incomplete)
    for code, number in Counter(code for call in run.log for code in set(call.codes)).items():
        phrase = f"{{}} answer(s) with `{code}`"
        yield Fact(
            key=f"codes.{code}",
            value=number,
            phrase=phrase,
            words=("",),
            loose_words=code,
            needs_subject=False,
            at_least=run.incomplete,
            adds_up=True,
        )
    for number, call in enumerate(run.log, 1):
        key, synonyms = f"call-{number}", _OUTCOME_WORDS.get(call.outcome, "failed")
        words = () if call.outcome == "unknown" else (synonyms,)
        yield Fact(key=key, value=call.outcome, phrase="{}", words=words, is_detail=True)
        if (seconds := call.seconds) is not None:
            key += ".seconds"
            yield Fact(key=key, value=seconds, phrase="{}", unit="seconds", is_detail=True)


def _of_calls(calls: Sequence["Call"], tool: str | None, incomplete: bool) -> Iterator[Fact]:
    prefix, noun = (f"{tool}.", f"`{tool}` call(s)") if tool else ("", "call(s)")
    outcomes = Counter(call.outcome for call in calls)
    counts = {"calls": (len(calls), f"{{}} {noun}" if tool else f"{{}} {noun} in all")}
    counts["ok"] = (outcomes["ok"], f"{{}} green {noun}")
    for outcome in ("rejected", "refused"):
        counts[outcome] = (outcomes[outcome], f"{{}} {outcome} {noun}")
    counts["failed"] = (outcomes["failed"], f"{{}} {noun} in which the tool broke")
    for key, (number, phrase) in counts.items():
        is_open = incomplete or (key != "calls" and outcomes["unknown"] > 0)
        yield Fact(
            key=prefix + key,
            value=number,
            phrase=phrase,
            at_least=is_open,
            adds_up=True,
            is_detail=not number and key != "calls",
        )
    if tool and (times := [call.seconds for call in calls if call.seconds is not None]):
        for key, pick in (("fastest", min), ("median", statistics.median), ("slowest", max)):
            yield Fact(
                key=prefix + key,
                value=pick(times),
                phrase=f"{{}} for the {key} `{tool}` call",
                unit="seconds",
                is_detail=len(times) == 1 and key != "slowest",
            )
