"""Flakes under real Nix, offline and with a store of the test's own."""

import os
import shutil

import pytest

from agentkit.gate.control import Control
from tests.support.gates import BAD, agda_project, gate, is_verified, refusal, settings
from tests.support.programs import require
from tests.support.repository import Repository

CONFIGURATION = """experimental-features = nix-command flakes
sandbox = false
substitute = false
substituters =
build-users-group =
flake-registry = {registry}
"""
FLAKE = """{
  outputs = { self }: let
    system = "SYSTEM";
    common = { inherit system; builder = "BASH"; PATH = "SEARCHED"; LC_ALL = "C.UTF-8"; };
  in {
    packages.${system}.default = derivation (common // {
      name = "spec";
      src = self;
      args = [ "-ec" ''
        cp -r $src source; chmod -R u+w source; cd source
        for file in $(find . -name '*.agda'); do agda $file || { seq 20; exit 1; }; done
        echo >$out
      '' ];
    });
    devShells.${system}.default = derivation (common // {
      name = "shell";
      outputs = [ "out" ];
      stdenv = ./stdenv;
    });
  };
}
"""


@pytest.fixture
def nix(tmp_path, home, monkeypatch):
    require("nix")
    folder = Repository(tmp_path / "nix")
    registry = {"registry.json": '{"version": 2, "flakes": []}'}
    text = CONFIGURATION.format(registry=folder.root / "registry.json")
    folder.write({**registry, "conf/nix.conf": text})
    for name in ("store", "state", "log", "conf"):
        monkeypatch.setenv(f"NIX_{name.upper()}_DIR", str(folder.root / name))
    monkeypatch.setenv("NIX_REMOTE", "local")
    yield
    folder.run("chmod", "-R", "u+w", ".")


@pytest.fixture
def flake(tmp_path, nix, agda):
    text = FLAKE.replace("SYSTEM", f"{os.uname().machine}-linux")
    text = text.replace("BASH", shutil.which("bash")).replace("SEARCHED", os.environ["PATH"])
    files = {"flake.nix": text, "stdenv/setup": "export PATH\n"}
    return agda_project(tmp_path, files, settings("nix build", profile="formal-ledger"))


@pytest.mark.parametrize("is_watched", [True, False])
def test_a_receipt_covers_only_what_the_flake_could_see(flake, monkeypatch, is_watched):
    monkeypatch.setattr("agentkit.sources.opens.can_watch_opens", lambda: is_watched)
    flake.write({"Bad.agda": BAD})
    editor = Control(on_output=lambda _: flake.read("Bad.agda"))
    assert gate(flake, editor).verdict == "green"
    assert refusal(flake) is None and is_verified(flake)
    flake.git("add", "Bad.agda")
    flake.git("commit", "--quiet", "--message", "Add a module")
    assert refusal(flake) and not is_verified(flake)


def test_an_error_has_the_projects_path_however_much_follows_it(flake):
    flake.write({"Deep/Bad.agda": BAD.replace("Bad", "Deep.Bad")})
    flake.git("add", "--all")
    receipt = gate(flake, staged=True)
    assert (receipt.verdict, receipt.cause) == ("red", "proof")
    assert [(each.file, each.line) for each in receipt.diagnostics] == [("Deep/Bad.agda", 4)]


def test_a_dev_shell_sees_untracked_files_and_its_copying_is_no_reading(flake, monkeypatch):
    flake.write(settings("agda Good.agda", profile="agda", launcher="nix develop --command"))
    flake.write({"unused.sh": "echo $UNUSED"})
    flake.commit("Use the shell")
    flake.write({"Good.agda": "import New\n", "New.agda": "module New where\n", "notes.txt": ""})
    monkeypatch.setenv("UNUSED", "1")
    receipt = gate(flake)
    assert (receipt.verdict, receipt.untracked, receipt.variables) == ("green", ("New.agda",), {})
    flake.git("add", "Good.agda", "New.agda")
    assert refusal(flake) is None
