"""The ways in which a call ends without Agda's answer."""

from typing import Any, Literal

from agentkit.errors import AgentkitError

Answer = dict[str, Any]
Limit = Literal["time", "memory", "output"]
SETUP_REMEDY = "Check `gate.launcher` and `server.agda` in agentkit.yaml."


class Refusal(AgentkitError):
    """A wrong request or setup. `details` say the same as the cause, for a program."""

    def __init__(self, cause: str, remedy: str, **details: object) -> None:
        super().__init__(cause, remedy)
        self.details = details


class Breakdown(Refusal):
    """The tool broke, and nothing was judged. Log readers know that by the `event`."""

    def __init__(
        self,
        event: Literal["timeout", "crash", "spawn-failure"],
        cause: str,
        remedy: str,
        **details: object,
    ) -> None:
        super().__init__(cause, remedy, event=event, timedOut=event == "timeout", **details)


class LimitReached(Breakdown):
    def __init__(self, limit: Limit, amount: str) -> None:
        super().__init__(
            "timeout" if limit == "time" else "crash",
            f"Agda was stopped at the {limit} limit of {amount}",
            _REMEDIES[limit],
            limit=limit,
        )
        self.limit = limit


class Cancelled(Exception):
    """The client gave up on the call, and wants no answer."""


_REMEDIES = {
    "time": "Look for a term that computes too much, or raise `server.timeout` in agentkit.yaml. "
    "A first check that builds its imports resumes where it was stopped.",
    "memory": "Look for a term that computes too much, or raise `maxHeapMb`, "
    "or `server.max_memory_mb` in agentkit.yaml.",
    "output": "Ask about a smaller term, or turn down the file's verbosity options.",
}


def describe_failure(error: AgentkitError) -> Answer:
    details = error.details if isinstance(error, Refusal) else {}
    return {"error": error.cause, "remedy": error.remedy, **details}
