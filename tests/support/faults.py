"""Real faults: a disk that fills and a read-only `.git`, in a mount namespace of the test's own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support import mock_server
from tests.support.programs import missing, require
from tests.support.repository import Repository

RECORD = ["record", "--", sys.executable, mock_server.__file__]


def requests(count, prefix="call"):
    """Calls for the mock server, each with an ID as Claude Code would send it."""
    lines = (
        {
            "jsonrpc": "2.0",
            "id": number,
            "method": "tools/call",
            "params": {
                "name": "check_file",
                "_meta": {"claudecode/toolUseId": f"{prefix}-{number}"},
            },
        }
        for number in range(count)
    )
    return "".join(json.dumps(line) + "\n" for line in lines)


class Namespaced(Repository):
    """Commands run inside the namespace, and `root` shows its files from outside."""

    def __init__(self, holder, inside):
        super().__init__(f"/proc/{holder}/root{inside}")
        self.holder, self.inside = holder, Path(inside)

    def run(self, *command, **options):
        enter = [
            "nsenter",
            f"--target={self.holder}",
            "--user",
            "--mount",
            "--preserve-credentials",
        ]
        return super().run(*enter, "env", f"--chdir={self.inside}", *command, **options)

    def fill(self, room):
        """Leave about `room` bytes free on the disk."""
        filler = self.root.parent / "filler"
        filler.unlink(missing_ok=True)
        disk = os.statvfs(self.root)
        assert disk.f_blocks * disk.f_frsize <= 16 << 20, "only the small disk may be filled"
        filler.write_bytes(bytes(max(0, disk.f_bavail * disk.f_frsize - room)))

    def free(self):
        (self.root.parent / "filler").unlink()


@contextmanager
def namespace(setup, inside):
    unshare = [require("unshare"), "--user", "--map-root-user", "--mount"]
    with subprocess.Popen(
        [*unshare, "sh", "-ec", f"{setup}\necho ready\nexec cat"],
        cwd=inside.parent,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as holder:
        if holder.stdout.readline() != b"ready\n":
            missing("mount namespaces are not allowed here")
        yield Namespaced(holder.pid, inside)


def on_a_small_disk(repository):
    disk = repository.root.with_name("disk")
    disk.mkdir()
    setup = f"mount -t tmpfs -o size=16m tmpfs {disk}\ncp -a {repository.root} {disk}/copy"
    return namespace(setup, disk / "copy")


def with_read_only_git(repository):
    folder = repository.git("rev-parse", "--path-format=absolute", "--git-common-dir")
    setup = f"mount --bind {folder} {folder}\nmount -o remount,bind,ro {folder}"
    return namespace(setup, repository.root)
