"""The other machine: how it is reached, and where this one's folders lie on it."""

import hashlib
import os
import re
import shlex
import socket
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

ELSEWHERE = "/elsewhere"
"""Put before a path of the other machine's own that could be taken for one of the project's."""
LOOKBEHIND = 3
"""How many bytes before a path tell whether it starts there."""

_ELSEWHERE, _SLASH = ELSEWHERE.encode(), re.compile(b"/")
# The far login shell may be fish or csh, so it gets one plain line, and the script on its input.
_BOOTSTRAP = """exec sh -c 'IFS= read -r line && eval "$(printf %b "$line")"'"""
_PATH_START = rb"(?:(?<![\w./~+-])|(?<=\s-[iI]))"
_PATH_END = rb"(?![\w.~+\x80-\xff-])"


class Machine(NamedTuple):
    """Plain data, which the relay is given as JSON."""

    host: str
    ssh: Sequence[str]
    patience: int
    """Seconds of silence after which either side takes the connection for lost."""
    folder: str = ""
    """The real path of the folder that holds the copies, once the machine has told it."""

    def ssh_words(self) -> list[str]:
        # Of two values for one option ssh takes the first, so the user's own win.
        options = {
            "BatchMode": "yes",
            "ConnectTimeout": self.patience,
            "ServerAliveInterval": max(self.patience // 3, 1),
            "ServerAliveCountMax": 3,
        }
        return [*self.ssh, "-T", *(f"-o{name}={value}" for name, value in options.items())]

    def shell(self) -> list[str]:
        """A command that reads one `script_line`, and runs it there."""
        return [*self.ssh_words(), self.host, _BOOTSTRAP]

    def rsync(self, *arguments: str) -> list[str]:
        shell, timeout = f"--rsh={shlex.join(self.ssh_words())}", f"--timeout={self.patience}"
        return ["rsync", "--protect-args", shell, timeout, *arguments]

    def home_of(self, local: str) -> str:
        """Holds the copy of a local folder, as `files`, and what is kept beside it."""
        digest = hashlib.sha256(os.fsencode(f"{socket.gethostname()}:{local}")).hexdigest()[:12]
        name = re.sub(r"[^\w.-]", "_", PurePath(local).name, flags=re.ASCII)
        return f"{self.folder}/{name}-{digest}"

    def copy_of(self, local: str) -> str:
        return f"{self.home_of(local)}/files"


def script_line(script: str) -> bytes:
    return os.fsencode(script.replace("\\", "\\\\").replace("\n", "\\n") + "\n")


class PathMap:
    """Between local folders and their copies, in any text."""

    def __init__(self, machine: Machine, folders: Sequence[str]) -> None:
        # One folder may lie in another, so the longer comes first.
        longest_first = sorted(folders, key=len, reverse=True)
        self._far = {os.fsencode(f): os.fsencode(machine.copy_of(f)) for f in longest_first}
        self._near = {far: near for near, far in self._far.items()}
        local, copies = (b"|".join(map(re.escape, each)) for each in (self._far, self._near))
        self._local = re.compile(rb"%s(?:%s)%s" % (_PATH_START, local, _PATH_END))
        self._either = re.compile(rb"%s|%s" % (copies, self._local.pattern))

    def there(self, text: str) -> str:
        return os.fsdecode(self._local.sub(lambda found: self._far[found[0]], os.fsencode(text)))

    def here(self, data: bytes, after: bytes = b"") -> bytes:
        """`after` is what came before, which tells whether the data starts inside a path."""
        text, position, parts = after + data, len(after), list[bytes]()
        for found in self._either.finditer(text, position):
            # The other machine may have a clone of its own at this one's path.
            parts += text[position : found.start()], self._near.get(found[0], _ELSEWHERE + found[0])
            position = found.end()
        return b"".join((*parts, text[position:]))

    def settled(self, data: bytes) -> int:
        """How many of its bytes can be mapped without knowing what follows them."""
        paths = (*self._far, *self._near)
        start = max(len(data) - max(map(len, paths)), 0)
        for slash in _SLASH.finditer(data, start):
            if any(path.startswith(data[slash.start() :]) for path in paths):
                return slash.start()
        return len(data)
