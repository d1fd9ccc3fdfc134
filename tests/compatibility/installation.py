"""A Python environment that holds one version of agentkit, and can be upgraded in place."""

import sysconfig
import venv
from pathlib import Path


class Installation:
    """It borrows this environment's dependencies, so it needs no network."""

    def __init__(self, folder, checkout):
        venv.create(folder, symlinks=True)
        self.bin = folder / "bin"
        self.python = self.bin / "python"
        self._packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        command = self.bin / "agentkit"
        command.write_text(f"#!{self.python}\nfrom agentkit.cli.main import main\nmain()\n")
        command.chmod(0o755)
        self.install(checkout)

    def install(self, checkout):
        folders = [checkout / "src", sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
        (self._packages / "agentkit.pth").write_text("".join(f"{each}\n" for each in folders))
