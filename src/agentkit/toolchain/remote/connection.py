"""Commands for the other machine, as a `Child` can start them."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from agentkit.process.budget import Budget
from agentkit.process.child import Child, Command, tail
from agentkit.process.errors import ToolFailure
from agentkit.project.profiles import Profile
from agentkit.project.settings.remote import RemoteSettings
from agentkit.toolchain.launcher import command_environment
from agentkit.toolchain.remote.listing import files_to_send
from agentkit.toolchain.remote.machine import Machine, PathMap, script_line
from agentkit.toolchain.remote.relay import LOST, Order, name_list
from agentkit.toolchain.remote.scripts import GREET, with_variables

REMEDY = "Check `remote` in agentkit.yaml, and that ssh reaches the host without a prompt."
_DIFFERS = "agentkit-differs: "


class Unreachable(ToolFailure):
    def __init__(self, cause: str, output: Sequence[str] = ()) -> None:
        said = next((f": {line.strip().rstrip('.')}" for line in output if _tells(line)), "")
        super().__init__("spawn-failure", cause + said, REMEDY, stderr_tail=tail(output))


@dataclass(frozen=True)
class Connection:
    """It holds nothing open: each command makes its own."""

    machine: Machine
    folders: tuple[Path, ...]
    """Those that have copies. The first is where commands start."""
    profile: Profile
    """Says which files a build makes. Each machine keeps its own."""
    memory_mb: int | None = None

    @cached_property
    def paths(self) -> PathMap:
        return PathMap(self.machine, [str(each) for each in self.folders])

    def command(self, words: Sequence[str], sent: Sequence[Path] = (), first: str = "") -> Command:
        """The words have the other machine's paths. `first` is shell to run before them."""
        start = shlex.quote(self.machine.copy_of(str(self.folders[0])))
        # The copy has no `.git`, and a repository around it is another project's.
        ceiling = f"export GIT_CEILING_DIRECTORIES={shlex.quote(self.machine.folder)}"
        script = f"cd {start} || exit\n{ceiling}\n{first}\nexec {shlex.join(words)}"
        return self._relay(script, sent)

    def synchronise(self, budget: Budget) -> None:
        host = self.machine.host
        budget.task.activity = f"Copying changes to {host}"
        _ask(self._relay("", self.folders).arguments, budget, f"cannot update the copy on {host}")

    def files_of(self, folder: Path) -> list[str]:
        return files_to_send(folder, self._generated)

    def differing(self, names: Iterable[str], scratch: Path, budget: Budget) -> list[str]:
        """Those files of the first folder whose copies have other contents, or are missing."""
        (listing := scratch / "compared").write_bytes(name_list(names))
        folder = str(self.folders[0])
        options = ("--dry-run", "--checksum", "--links", "-8", f"--out-format={_DIFFERS}%n")
        target = f"{self.machine.host}:{self.machine.copy_of(folder)}/"
        output = self._rsync(budget, *options, *_listed_in(listing), f"{folder}/", target)
        told = (line.removeprefix(_DIFFERS) for line in output if line.startswith(_DIFFERS))
        return [name for name in told if not name.endswith("/")]

    def fetch(self, paths: Iterable[str], folder: Path, budget: Budget) -> None:
        """Those files of the other machine that exist, each to its own path beneath `folder`."""
        (listing := folder.with_suffix(".list")).write_bytes(name_list(p[1:] for p in paths))
        source = f"{self.machine.host}:/"
        self._rsync(
            budget, "--copy-links", "--chmod=u+rwX", *_listed_in(listing), source, f"{folder}/"
        )

    def take(self, far_folder: str, folder: Path, budget: Budget) -> None:
        """Move the files of one of agentkit's own folders here."""
        source = f"{self.machine.host}:{far_folder}/"
        self._rsync(budget, "--recursive", "--times", "--remove-source-files", source, f"{folder}/")

    def warming(self, donor: Path, folder: str) -> str:
        """Shell that gives a folder there the newer build products of a local folder's copy."""
        if not self.profile.caches:
            return ""
        names = sorted({f"--include={each.rpartition('/')[2]}" for each in self.profile.caches})
        filters = ["--include=*/", *names, "--exclude=*"]
        source = self.machine.copy_of(str(donor))
        words = ["rsync", "-rtum", *filters, f"{source}/", f"{folder}/"]
        return f"{shlex.join(words)} >/dev/null 2>&1 </dev/null"

    @property
    def _generated(self) -> tuple[str, ...]:
        return self.profile.outputs + self.profile.caches

    def _rsync(self, budget: Budget, *arguments: str) -> list[str]:
        failure = f"the connection to {self.machine.host} was lost"
        return _ask(self.machine.rsync(*arguments), budget, failure)

    def _relay(self, script: str, sent: Sequence[Path]) -> Command:
        mapped, generated = [str(each) for each in self.folders], self._generated
        order = Order(self.machine, script, mapped, [*map(str, sent)], generated, self.memory_mb)
        return Command(order.arguments(), self.folders[0], command_environment())


def reach(settings: RemoteSettings, budget: Budget) -> Machine:
    """The machine, once it has answered and has the tools."""
    machine = Machine(str(settings.host), settings.ssh, settings.patience)
    for program in (machine.ssh[0], "rsync"):
        if not shutil.which(program):
            raise Unreachable(f"running on {machine.host} needs `{program}` on this machine")
    budget.task.activity = f"Connecting to {machine.host}"
    script = with_variables(GREET, folder=_from_home(settings.folder))
    output = _ask(machine.shell(), budget, f"cannot use {machine.host}", script_line(script))
    if not (folder := re.search(r"(?m)^agentkit-folder: (/.*)", "\n".join(output))):
        raise Unreachable(f"{machine.host} did not run a shell", output)
    return machine._replace(folder=folder[1])


def was_lost(code: int) -> bool:
    """Of what `Child.end` returned for a connection's command."""
    return code == -LOST


def _ask(arguments: Sequence[str], budget: Budget, failure: str, data: bytes = b"") -> list[str]:
    with Child(Command(arguments, Path("/"), command_environment()), takes_input=True) as child:
        child.send(os.fsdecode(data), is_last=True)
        output = list(child.lines(budget))
        if child.wait(budget):
            raise Unreachable(failure, output)
    return output


def _from_home(folder: str) -> str:
    return folder if folder.startswith("/") else f"./{folder.removeprefix('~/')}"


def _listed_in(listing: Path) -> tuple[str, ...]:
    return "--ignore-missing-args", "--from0", f"--files-from={listing}"


def _tells(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("Warning: ")
