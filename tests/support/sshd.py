"""A real `sshd` on loopback, with throwaway keys, behind a line that a test can break."""

import getpass
import os
import select
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.programs import missing, require
from tests.support.served import wait_for

HOST = "far"


class Line:
    """Forwards TCP connections to a port."""

    def __init__(self, port):
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._ends, self._silent = [], set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Close the open connections, so that both sides know."""
        ends, self._ends = self._ends, []
        for end in ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def silence(self):
        """Lose all that the open connections carry from now on, so that neither side is told."""
        self._silent.update(self._ends)

    def close(self):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = (
                    self._listener.accept()[0],
                    socket.create_connection(("127.0.0.1", self._port)),
                )
                self._ends += ends
                threading.Thread(target=self._forward, args=ends, daemon=True).start()

    def _forward(self, near, far):
        peers = {near: far, far: near}
        with near, far, suppress(OSError):
            for end in peers:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while peers:
                for end in select.select(list(peers), [], [])[0]:
                    data = end.recv(1 << 16)
                    if end not in self._silent and not data:
                        return
                    if end not in self._silent:
                        peers[end].sendall(data)
                    elif not data:
                        del peers[end]


@dataclass
class FarMachine:
    home: Path
    config: Path
    line: Line

    @property
    def programs(self):
        """First on its PATH."""
        return self.home / "bin"

    def settings(self, patience=30):
        return (
            f"remote:\n  host: {HOST}\n  ssh: [ssh, -F, '{self.config}']\n  patience: {patience}\n"
        )


@contextmanager
def far_machine(folder):
    for program in ("ssh", "ssh-keygen", "rsync"):
        require(program)
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin") or missing("no `sshd`")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Its empty folder for dropping privileges.
    (home := folder / "far home").mkdir()
    (home / "bin").mkdir()
    for key in ("host", "user"):
        keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
        subprocess.run(keygen, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\n"
        f"AuthorizedKeysFile {folder}/user.pub\nAuthenticationMethods publickey\nStrictModes no\n"
        "UsePAM no\nPermitUserRC no\nDisableForwarding yes\n"
        f'SetEnv "HOME={home}" "PATH={home}/bin:/usr/bin:/bin" SET_THERE=yes\n'
    )
    with ExitStack() as stack:
        log = folder / "sshd.log"
        server = subprocess.Popen([sshd, "-D", "-f", folder / "sshd_config", "-E", log])
        stack.enter_context(server)
        stack.callback(server.terminate)
        wait_for(lambda: log.exists() and "listening" in log.read_text())
        line = Line(port)
        stack.callback(line.close)
        (folder / "known").write_text(f"{HOST} {(folder / 'host.pub').read_text()}")
        (config := folder / "ssh_config").write_text(
            f"HostName 127.0.0.1\nPort {line.port}\nUser {getpass.getuser()}\nHostKeyAlias {HOST}\n"
            f"IdentityFile {folder}/user\nIdentitiesOnly yes\nIdentityAgent none\n"
            f"UserKnownHostsFile {folder}/known\nGlobalKnownHostsFile /dev/null\n"
            "KexAlgorithms curve25519-sha256\n"
        )
        yield FarMachine(home, config, line)
