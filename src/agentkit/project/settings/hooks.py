from msgspec import Struct


class HookSettings(Struct, frozen=True, kw_only=True):
    enabled: bool = True
    """Whether the agent hooks do anything. The commit hook is not affected."""
    ask_for_gate: bool = True
    """Stop an agent, once a session, whose changes to sources have no green receipt."""
    ask_for_report: bool = True
    """Stop an agent, once a session, that changed sources and wrote no field report."""
