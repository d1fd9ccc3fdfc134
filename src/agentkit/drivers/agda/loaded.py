"""A kept Agda with one file loaded. After any detour, it loads that file again when it has to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from agentkit.checkers.agda import parse_diagnostics
from agentkit.drivers.agda.load import Load
from agentkit.drivers.agda.process import AgdaProcess
from agentkit.drivers.agda.protocol import Message, displayed, haskell_string
from agentkit.drivers.agda.source import Source
from agentkit.drivers.agda.statements import Statement, read_statements
from agentkit.drivers.agda.target import Target
from agentkit.drivers.agda.why_in_scope import parse_meanings
from agentkit.drivers.errors import Rejection, Stage
from agentkit.drivers.types import Hole, Meaning
from agentkit.process.budget import Budget
from agentkit.process.task import milliseconds_since


@dataclass
class LoadedFile:
    process: AgdaProcess
    target: Target
    budget: Budget
    load: Load
    restoring_ms: int = 0

    @cached_property
    def statements(self) -> Statement:
        return read_statements(self.load.path, self.load.source)

    def send(self, command: str) -> list[Message]:
        self.restore()
        return self.process.ask(command, self.budget)

    def send_within(self, seconds: float, command: str) -> list[Message] | None:
        """None where Agda had to be interrupted."""
        self.restore()
        return self.process.ask_within(seconds, command, self.budget)

    def ask(self, stage: Stage, command: str) -> Message:
        return answer_in(self.send(command), stage)

    def ask_in(self, hole: Hole | None, command: str, mode: str, text: str) -> Message:
        """Without a hole, at the top level."""
        command += f" {mode} {self.goal_id(hole)} noRange" if hole else f"_toplevel {mode}"
        return self.ask("expression", f"{command} {haskell_string(text)}")

    def resolve(self, name: str, hole: Hole | None) -> list[Meaning]:
        return parse_meanings(self.ask_in(hole, "Cmd_why_in_scope", "", name)["message"])

    def goal_id(self, hole: Hole) -> int:
        self.restore()
        return self.process.stand_ins.get(hole.span, self.load.goals[hole.span].id)

    def original_goal_id(self, hole: Hole) -> int:
        """For what needs the hole's place in its clause, which a stand-in lacks."""
        if hole.span in self.process.stand_ins:
            self.forget()
        return self.goal_id(hole)

    def load_instead(self, source: Source, imports: Sequence[str] = ()) -> Load:
        return self.process.load_text(self.target, source, self.budget.renewed(), imports)

    def add_import(self, module: str) -> None:
        """After the file's last line, so that its holes can still be asked."""
        widened = self.load_instead(self.load.source, [module])
        if widened.error:
            raise rejection("module", widened.error)
        self.process.load = self.load = self.load.renumbered_as(widened)

    def require_own_scope(self, hole: Hole | None) -> None:
        if hole is None and self.process.has_added_imports:
            self.forget()

    def forget(self) -> None:
        """Say that a command has changed what Agda holds."""
        self.process.load = None

    def restore(self) -> None:
        if self.process.load is not self.load:
            budget = self.budget.renewed()
            self.load = self.process.load_again(self.target, self.load, budget)
            self.restoring_ms += milliseconds_since(budget.began)
        if self.load.error and not self.load.cut_at:
            raise rejection("load", self.load.error)


def answer_in(messages: Sequence[Message], stage: Stage) -> Message:
    info = displayed(messages)
    if info["kind"] == "Error":
        raise rejection(stage, info["error"]["message"])
    found: Message = info.get("goalInfo", info)
    return found


def rejection(stage: Stage, message: str) -> Rejection:
    return Rejection(stage, message, next(parse_diagnostics(message.split("\n")), None))
