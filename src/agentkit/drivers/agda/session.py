"""The questions that a kept Agda answers about its loaded file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agentkit.checkers.agda import parse_diagnostics
from agentkit.drivers.agda.load import Load
from agentkit.drivers.agda.protocol import Message, displayed, haskell_string
from agentkit.drivers.agda.source import ENDS_CODE, Source
from agentkit.drivers.agda.splice import candidate_lines
from agentkit.drivers.agda.why_in_scope import parse_meanings
from agentkit.drivers.errors import Rejection, Stage
from agentkit.drivers.types import Binding, Exports, Form, Goal, Hole, Meaning, Place, SessionState


@dataclass(frozen=True)
class AgdaSession:
    state: SessionState
    load: Load
    _send: Callable[[str], list[Message]]

    def require_loaded(self) -> None:
        if self.load.error:
            raise _rejection("load", self.load.error)

    def goal(self, hole: Hole, form: Form = "Normalised") -> Goal:
        info = self._ask("goal", f'Cmd_goal_type_context {form} {self._id(hole)} noRange ""')
        context = (
            Binding(each["reifiedName"], each["binding"], each["inScope"])
            for each in info["entries"]
        )
        return Goal(info["type"], tuple(context))

    def type_of(self, term: str, hole: Hole | None = None, form: Form = "Normalised") -> str:
        return str(self._ask_in(hole, "Cmd_infer", form, term)["expr"])

    def normalize(self, term: str, hole: Hole | None = None) -> str:
        return str(self._ask_in(hole, "Cmd_compute", "DefaultCompute", term)["expr"])

    def resolve(self, name: str, hole: Hole | None = None) -> tuple[Meaning, ...]:
        info = self._ask_in(hole, "Cmd_why_in_scope", "", name.strip())
        return tuple(parse_meanings(info["message"]))

    def exports(self, module: str = "") -> Exports:
        command = f"Cmd_show_module_contents_toplevel Simplified {haskell_string(module)}"
        info = self._ask("module", command)
        names = (Binding(each["name"], each["term"]) for each in info["contents"])
        return Exports(tuple(names), tuple(info["names"]))

    def quote(self, definition: Place) -> tuple[str, ...] | None:
        """The paragraph that starts on the definition's line."""
        try:
            source = Source(Path(definition.file).read_bytes())
        except OSError:
            return None  # It lies where only the launcher can see it.
        lines = source.lines[definition.span.start.line - 1 :]
        ends = (n for n, line in enumerate(lines) if not line.strip() or ENDS_CODE.match(line))
        return tuple(lines[: next(ends, None)])

    def parses(self, term: str) -> bool:
        """Agda parses all of this before it trips on the unknown name, and so computes nothing."""
        probe = haskell_string("\n".join(["λ (_ : agentkit-unbound) →", *candidate_lines(term)]))
        info = displayed(self._send(f"Cmd_infer_toplevel AsIs {probe}"))
        message = info.get("error", {}).get("message", "")
        return "<ERROR>" not in message and "[ParseError]" not in message

    def _id(self, hole: Hole) -> int:
        return self.load.goals[hole.span].id

    def _ask_in(self, hole: Hole | None, command: str, mode: str, text: str) -> Message:
        command += f" {mode} {self._id(hole)} noRange" if hole else f"_toplevel {mode}"
        return self._ask("expression", f"{command} {haskell_string(text)}")

    def _ask(self, stage: Stage, command: str) -> Message:
        self.require_loaded()
        info = displayed(self._send(command))
        if info["kind"] == "Error":
            raise _rejection(stage, info["error"]["message"])
        found: Message = info.get("goalInfo", info)
        return found


def _rejection(stage: Stage, message: str) -> Rejection:
    return Rejection(stage, message, next(parse_diagnostics(message.split("\n")), None))
