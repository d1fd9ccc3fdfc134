"""Starting the server behind the recorder. A client may not wait for a slow server's tools."""

import gc
import os
import sys

from agentkit.calls.recorder.relay import RECORDED_VARIABLE, record


def serve_recorded() -> int:
    """Serve this process's stdio until the client leaves, and return the exit code."""
    if not os.environ.pop(RECORDED_VARIABLE, None):
        # -P keeps a project's own Python files from shadowing ours.
        return record([sys.executable, "-P", "-m", "agentkit", "serve"], "agda")
    # The SDK's import makes many objects that last, and collecting among them frees nothing.
    gc.disable()
    from agentkit.server.app import serve

    gc.freeze()
    gc.enable()
    serve()
    return 0
