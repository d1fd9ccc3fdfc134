"""From what `--solver` says to a solver of the table, with its limits filled in."""

import shutil

from msgspec.structs import replace

from agentkit.bench.solver import SolverOptions
from agentkit.bench.solvers import SOLVERS
from agentkit.errors import AgentkitError

_COMMAND = "command"


def completed(options: SolverOptions) -> SolverOptions:
    """A name that is not in the table is a command. Wrong options are refused here."""
    name = options.name
    if name not in SOLVERS or name == _COMMAND:
        if not (len(name.split()) > 1 or shutil.which(name)):
            names = ", ".join(each for each in SOLVERS if each != _COMMAND)
            remedy = f"Name one of {names}, or give a command."
            raise AgentkitError(f"there is no solver or program `{name}`", remedy)
        options = replace(options, name=_COMMAND, command=name)
    kind = SOLVERS[options.name]
    options = kind.defaults(options)
    kind.make(options)
    return options
