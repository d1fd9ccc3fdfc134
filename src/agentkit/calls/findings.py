"""The findings of a run of calls: gaps in its logs, and servers that were never called."""

from agentkit.runs.record import Finding

SERVER_UNUSED = "server-unused"

# Each of these means that calls may be missing.
DAMAGED_RECORD = Finding(rule="damaged-record", message="A damaged entry was skipped.")
TORN_LINE = Finding(rule="torn-line", message="The last line is unfinished, and was skipped.")
LOG_NOT_WRITTEN = Finding(
    rule="log-not-written", message="The recorder could not write all of its log."
)
MESSAGE_TOO_LARGE = Finding(
    rule="message-too-large", message="A message was relayed, but was too large to be logged."
)
SUBAGENTS_MISSING = Finding(
    rule="subagents-missing",
    message="The stream leaves out its subagents' calls. Import the session's stored transcripts.",
)


def server_unused(server: str) -> Finding:
    message = f"The session had the server `{server}`, and never called it."
    return Finding(rule=SERVER_UNUSED, message=message)
