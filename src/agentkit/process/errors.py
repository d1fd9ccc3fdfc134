"""The ways in which work ends without the program's answer."""

from typing import Literal

from agentkit.errors import AgentkitError

Limit = Literal["time", "memory", "output"]
SETUP_REMEDY = "Check `gate.launcher` and `server.agda` in agentkit.yaml."


class DetailedError(AgentkitError):
    """`details` say the same as the cause, for a program."""

    def __init__(self, cause: str, remedy: str, **details: object) -> None:
        super().__init__(cause, remedy)
        self.details = details


class ToolFailure(DetailedError):
    """The program broke, and nothing was judged. Log readers know that by the `event`."""

    def __init__(
        self,
        event: Literal["timeout", "crash", "spawn-failure"],
        cause: str,
        remedy: str,
        **details: object,
    ) -> None:
        super().__init__(cause, remedy, event=event, timed_out=event == "timeout", **details)


class LimitReached(ToolFailure):
    def __init__(self, limit: Limit, amount: str, program: str = "Agda") -> None:
        super().__init__(
            "timeout" if limit == "time" else "crash",
            f"{program} was stopped at the {limit} limit of {amount}",
            _REMEDIES[limit],
            limit=limit,
        )
        self.limit = limit


class Cancelled(Exception):
    """Whoever asked for the work gave it up, and wants no answer."""


_REMEDIES = {
    "time": "Look for a term that computes too much, or raise `server.timeout` in agentkit.yaml. "
    "A first check that builds its imports resumes where it was stopped.",
    "memory": "Look for a term that computes too much, or raise `maxHeapMb`, "
    "or `server.max_memory_mb` in agentkit.yaml.",
    "output": "Ask about a smaller term, or turn down the file's verbosity options.",
}
