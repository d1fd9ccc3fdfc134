"""What names a run: its ID, its time and the agent session that it belongs to."""

import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime

from agentkit.project.clients import AGENT_CLIENTS

# An ID is also a file name and a page name, so it can hold no separator and no leading dot.
RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
GENERATED_RUN_ID = re.compile(r"(?P<kind>[a-z]{1,20})-\d{8}-\d{6}-[0-9a-f]{6}")

# The first that is set wins. AGENTKIT_SESSION is for clients that export no session.
SESSION_VARIABLES = (
    "AGENTKIT_SESSION",
    *(client.session_variable for client in AGENT_CLIENTS if client.session_variable),
)
SCRIPTED_VARIABLE = "AGENTKIT_SCRIPTED"


def now() -> datetime:
    return datetime.now(UTC)


def new_run_id(kind: str, started: datetime) -> str:
    """Such as `gate-20261225-031502-7f3a9c`. No counter, so machines and branches never clash."""
    return f"{kind}-{started.astimezone(UTC):%Y%m%d-%H%M%S}-{os.urandom(3).hex()}"


def current_session(environment: Mapping[str, str] = os.environ) -> str | None:
    return next(filter(None, map(environment.get, SESSION_VARIABLES)), None)


def is_scripted(environment: Mapping[str, str] = os.environ) -> bool:
    """Whether a script, not an agent, drives this process. Its runs then say so."""
    return environment.get(SCRIPTED_VARIABLE, "0") not in ("", "0")
