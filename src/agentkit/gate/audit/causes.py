"""Why a gate failed. Agda exits 42 for a wrong proof and for a missing library alike."""

from agentkit.gate.run.execute import Execution
from agentkit.runs.receipt import CAUSES, Cause

_HASKELL_HEAP_EXHAUSTED = 251
_BY_EXIT_CODE: dict[int | None, Cause] = {
    126: "missing-program",
    127: "missing-program",
    129: "killed",
    130: "killed",
    137: "killed",
    143: "killed",
}


def cause_of(execution: Execution) -> Cause:
    checker, parsed = execution.job.gate.checker, execution.parsed
    codes = [failure.exit_code for failure in execution.failures]
    codes += [parsed.make.innermost_code, execution.ending.exit_code]
    innermost = next(filter(None, codes), None)
    if innermost in _BY_EXIT_CODE:
        return _BY_EXIT_CODE[innermost]
    if any(failure.by_signal for failure in parsed.make.failures):
        return "killed"
    if checker is None:
        return "other"
    if innermost == _HASKELL_HEAP_EXHAUSTED:
        return "heap"
    # Where there are errors, the rest of the output is not searched: it may quote anything.
    text = "\n".join(error.message for error in parsed.errors) or execution.tail
    for cause in CAUSES:
        if (words := checker.failures.get(cause)) and words.search(text):
            return cause
    return "proof" if parsed.errors else "other"
