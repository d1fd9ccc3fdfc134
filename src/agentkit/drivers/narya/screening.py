"""Commands that a kept Narya must not be sent. Each gets the reply that it deserves."""

from agentkit.checkers.narya.commands import Command
from agentkit.checkers.narya.diagnostics import Message
from agentkit.drivers.narya.protocol import Reply

_ONLY_INTERACTIVE = ("fmt", "show", "solve", "split", "undo")


def refusal_in_a_file(command: Command) -> Reply | None:
    """For what a kept Narya would take, and a batch run rejects."""
    if command.keyword in _ONLY_INTERACTIVE:
        return _no(
            command, "E2001", f"command '{command.keyword}' only allowed in interactive mode"
        )
    if command.keyword is None:
        return _no(command, "E0200", "parse error: this is not a command")
    return None


def refusal_of_harm(command: Command, instant: int) -> Reply | None:
    """For what would end a kept Narya, or damage its state."""
    argument = "".join(token.text for token in command.tokens[1:2])
    if command.keyword in ("solve", "undo") and not (argument.isascii() and argument.isdecimal()):
        return _no(command, "E0200", f"parse error: `{command.keyword}` needs a decimal number")
    if command.keyword == "undo" and int(argument) > instant:
        return _no(command, "E2500", "not enough commands to undo")
    if command.keyword in ("echo", "synth") and command.holes and argument != "in":
        text = "unimplemented: outside any hole's context, a kept Narya cannot print a new hole"
        return _no(command, "E0100", text)
    return None


def _no(command: Command, code: str, text: str) -> Reply:
    end = len(command.tokens[0].text.partition("\n")[0]) + 1
    error = Message(
        severity="error", code=code, text=text, line=1, column=1, end_line=1, end_column=end
    )
    return Reply(ok=False, messages=(error,))
