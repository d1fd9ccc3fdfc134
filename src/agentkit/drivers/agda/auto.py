"""Agda's own search for a term: Mimer from 2.7, and Agsy before it."""

import re
import time
from dataclasses import replace

from agentkit.drivers.agda.attempts import try_terms
from agentkit.drivers.agda.loaded import LoadedFile, answer_in
from agentkit.drivers.agda.protocol import haskell_string
from agentkit.drivers.agda.spelling import respelled
from agentkit.drivers.agda.versions import has_mimer
from agentkit.drivers.errors import Rejection
from agentkit.drivers.types import Hole, Search, SearchOptions
from agentkit.process.task import milliseconds_since

# Agda looks at its own limit only between steps, and one step can take for ever.
_GRACE_SECONDS = 0.5
_SECONDS_TO_CONFIRM = 5.0
_OFFERED = "Agda offers"
_MODES = {"none": [], "module": ["-m"], "unqualified": ["-u"]}
SOLUTION = re.compile(r"(?m)^(?: {1,2}\d+\. |\d+  )")


def search(file: LoadedFile, hole: Hole, options: SearchOptions) -> Search:
    before = file.restoring_ms
    found = _search(file, hole, options)
    return replace(found, reset_ms=file.restoring_ms - before or None)


def _search(file: LoadedFile, hole: Hole, options: SearchOptions) -> Search:
    is_mimer = has_mimer(file.target.executable.version)
    if options.hint_mode == "unqualified" and not is_mimer:
        raise Rejection("hints", "The hint mode `unqualified` needs Agda 2.7 or later.")
    # Agda passes over some wrong hints in silence.
    if unknown := [each for each in options.hints if not file.resolve(each, hole)]:
        raise Rejection("hints", f"Not in scope: {', '.join(unknown)}")
    words = [*_MODES[options.hint_mode], "-t", f"{round(options.seconds * 1000)}ms"]
    words += [*(["-s", str(options.skip)] if options.skip else []), *options.hints]
    command = f"Cmd_autoOne {'AsIs' if is_mimer else ''}"

    def run(*listing: str, seconds: float) -> Search:
        text = haskell_string(" ".join([*listing, *words]))
        request = f"{command} {file.original_goal_id(hole)} noRange {text}"
        began = time.monotonic()
        messages = file.send_within(seconds, request)
        nothing = Search("no-solution", " ".join(words), milliseconds_since(began))
        if messages is None:
            file.forget()  # It may have ended just as it was interrupted.
            return replace(nothing, message="The search was interrupted at its deadline.")
        if given := [each["giveResult"]["str"] for each in messages if "giveResult" in each]:
            file.forget()
        else:
            report = answer_in(messages, "search")["info"]
            given, nothing = SOLUTION.split(report)[1:], replace(nothing, message=report.strip())
        return _first_that_fits(file, hole, [" ".join(each.split()) for each in given], nothing)

    deadline = options.seconds + _GRACE_SECONDS
    try:
        first = run(seconds=deadline)
    except Rejection:
        # Agda cannot read back every term that it finds. A listing shows those too.
        return run("-l", seconds=deadline)
    # A listing offers other terms, but goes on until it has ten, and so comes second.
    left = deadline - first.elapsed_ms / 1000
    if (first.message or "").startswith(_OFFERED) and left > options.seconds:
        second = run("-l", seconds=left)
        return second if second.outcome == "found" else first
    return first


def _first_that_fits(file: LoadedFile, hole: Hole, terms: list[str], nothing: Search) -> Search:
    """Agda's search skips the termination check, and can leave hidden arguments unsolved."""
    faults = []
    for term, unwritable in [respelled(file, hole, each) for each in terms]:
        if unwritable:
            message = f"The term names what is not in scope: {', '.join(unwritable)}"
            faults.append(replace(nothing, outcome="out-of-scope", term=term, message=message))
            continue
        (attempt,) = try_terms(file, hole, [term], _SECONDS_TO_CONFIRM)
        if attempt.fits == "yes":
            return replace(nothing, outcome="found", term=term, message=None)
        reason = attempt.error.message if attempt.error else "It has holes."
        if attempt.error and attempt.error.code == "NotInScope":
            faults.append(replace(nothing, outcome="out-of-scope", term=term, message=reason))
        else:
            faults.append(replace(nothing, message=f"{_OFFERED} `{term}`, but: {reason}"))
        if file.process.load is not file.load:
            break  # Each further term would take two reloads, far past the deadline.
    return faults[0] if faults else nothing
