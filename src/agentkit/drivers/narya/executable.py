"""One worktree's Narya."""

from agentkit.checkers.narya import CHECKER
from agentkit.drivers.executable import BaseExecutable

SETUP_REMEDY = "Check `gate.launcher`, `server.narya` and `server.narya_flags` in agentkit.yaml."


class Executable(BaseExecutable):
    title = "Narya"
    version_option = CHECKER.version_option
    version_pattern = CHECKER.version
    setup_remedy = SETUP_REMEDY
