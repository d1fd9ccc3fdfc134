"""One thing that `doctor` tried, and how it went."""

from typing import Literal, NamedTuple

Status = Literal["ok", "warning", "unknown", "problem"]
Topic = Literal[
    "install", "drift", "gate", "hook", "shell", "server", "path", "checker", "approval"
]


class Check(NamedTuple):
    topic: Topic
    status: Status
    message: str
    remedy: str | None = None
