"""Starting the server behind the recorder. A client may not wait for a slow server's tools."""

import gc
import os
import sys
from collections.abc import Sequence

from agentkit.calls.recorder.relay import RECORDED_VARIABLE, record

# The recorder starts before the server, and `typing` is slow to load.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentkit.drivers.types import Overrides


def serve_recorded(
    arguments: Sequence[str] = (),
    *,
    overrides: "Overrides | None" = None,
    exposed: Sequence[str] = (),
    name: str = "agda",
) -> int:
    """Serve this process's stdio until the client leaves, and return the exit code.

    The recorder starts `agentkit serve` again, with `arguments` that stand for the next two.
    `name` is the server's in the log.
    """
    if not os.environ.pop(RECORDED_VARIABLE, None):
        # -P keeps a project's own Python files from shadowing ours.
        return record([sys.executable, "-P", "-m", "agentkit", "serve", *arguments], name)
    # The SDK's import makes many objects that last, and collecting among them frees nothing.
    gc.disable()
    from agentkit.server.app import serve

    gc.freeze()
    gc.enable()
    serve(overrides=overrides, exposed=exposed)
    return 0
