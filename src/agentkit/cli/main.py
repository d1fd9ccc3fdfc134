"""The entry point, and the one boundary at which failures become messages and exit codes."""

import gc
import os
import sys
from collections.abc import Sequence

from agentkit import __version__
from agentkit.errors import AgentkitError

BAD_INPUT, BUG, INTERRUPTED = 2, 3, 130
# A gate's 2 and 3 belong to its command, so agentkit's own failures there take this code.
GATE_COULD_NOT_RUN = 125


def main() -> None:
    # Importing and parsing make many small objects that last, so most collections free nothing.
    gc.set_threshold(100_000)
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    keeps_gate_codes = arguments[:1] == ["gate"] or arguments[:2] == ["runs", "wait"]
    bad_input = GATE_COULD_NOT_RUN if keeps_gate_codes else BAD_INPUT
    _write_utf8()
    try:
        return _dispatch(arguments)
    except AgentkitError as error:
        return _fail(arguments, error.cause, error.remedy, bad_input)
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        remedy = "Check the path, its permissions and the free disk space, then try again."
        return _fail(arguments, cause, remedy, bad_input)
    except Exception as error:
        if isinstance(error, UnicodeEncodeError) and error.encoding != "utf-8":
            cause = f"this locale cannot spell `{error.object}` in a path or a command"
            return _fail(arguments, cause, "Use a UTF-8 locale, or set PYTHONUTF8=1.", bad_input)
        if os.environ.get("AGENTKIT_DEBUG"):
            raise
        cause = f"a bug in agentkit: {type(error).__name__}: {error}"
        remedy = "Please report it, with the traceback that AGENTKIT_DEBUG=1 prints."
        return _fail(arguments, cause, remedy, GATE_COULD_NOT_RUN if keeps_gate_codes else BUG)


def _dispatch(arguments: Sequence[str]) -> int:
    # These start often, and importing typer would take most of their time.
    match arguments:
        case ["--version"]:
            from agentkit.terminal import say

            say(f"agentkit {__version__}")
            return 0
        case ["serve"] | ["serve", "--name", _]:
            from agentkit.server.startup import serve_recorded

            return serve_recorded(name=arguments[2]) if arguments[1:] else serve_recorded()
        case ["hook", *rest]:
            from agentkit.cli.hook import run_hook

            return run_hook(rest)
        case ["record", "--", *server] if server:
            return _record(server, "agda")
        case ["record", "--name", name, "--", *server] if server:
            return _record(server, name)
        case ["runs", "import", *paths] if not any(path.startswith("-") for path in paths):
            from agentkit.cli.run_import import run_import

            return run_import(paths)
        case ["search", *rest]:
            from agentkit.cli.run_search import run_plain_search

            if run_plain_search(rest):
                return 0
    from agentkit.cli.app import run_app

    return run_app(arguments)


def _record(server: list[str], name: str) -> int:
    from agentkit.calls.recorder.relay import record

    return record(server, name)


def _write_utf8() -> None:
    """Agda's messages are Unicode whatever the locale says."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace")


def _fail(arguments: Sequence[str], cause: str, remedy: str, code: int) -> int:
    from agentkit.terminal import say, warn

    own_arguments = arguments[: arguments.index("--")] if "--" in arguments else arguments
    try:
        warn(f"agentkit: {cause}\n  {remedy}")
        if "--json" in own_arguments:
            import json

            say(json.dumps({"error": {"cause": cause, "remedy": remedy}}))
    except OSError:
        pass  # The output itself is broken. The exit code still tells.
    return code
