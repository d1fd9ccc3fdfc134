import shutil

import pytest

from agentkit.errors import AgentkitError
from agentkit.gate.definition import resolve_gate
from agentkit.project.project import open_project
from agentkit.toolchain.detect import gate_setup, split_launcher
from tests.support.gates import script, settings
from tests.support.programs import ROOT

NIX = "nix develop --command"


def setup_of(repository):
    return gate_setup(open_project(repository.root))


@pytest.mark.parametrize(
    ("files", "profile", "command"),
    [
        ({"a.agda-lib": "", "Makefile": "all:\ncheck test: all\n"}, "agda", "make check"),
        (
            {"a.agda-lib": "", "Makefile": "check := 1\n", "src/Everything.agda": ""},
            "agda",
            "agda src/Everything.agda",
        ),
        (
            {"a.agda-lib": "", "my src/Everything.lagda.md": ""},
            "agda",
            "agda 'my src/Everything.lagda.md'",
        ),
        ({"a.agda-lib": "", "Makefile": "check-links:\n"}, "agda", None),
        ({"lakefile.lean": ""}, "lean", "lake build"),
        ({"_CoqProject": "", "Makefile": "all:\n"}, "rocq", "make"),
        ({"GNUmakefile": "test check::\n"}, "command", "make check"),
        ({"agda-algebras.agda-lib": ""}, "agda-algebras", "make check"),
        ({"formal-ledger.agda-lib": ""}, "formal-ledger", "nix build"),
        ({}, "command", None),
    ],
)
def test_detection(repo, files, profile, command):
    repo.write(files)
    setup = setup_of(repo)
    assert (setup.profile.name, next(iter(setup.commands.values()), None)) == (profile, command)


@pytest.mark.parametrize(
    ("marker", "installed", "launcher"),
    [
        ("agda-algebras.agda-lib", ["nix", "agda"], NIX),
        ("agda-algebras.agda-lib", ["agda"], None),
        ("agda-algebras.agda-lib", [], NIX),
        ("any.agda-lib", ["nix"], NIX),
        ("any.agda-lib", ["nix", "agda"], None),
        ("formal-ledger.agda-lib", ["nix"], NIX),
    ],
)
def test_a_launcher_is_chosen_by_what_is_installed(
    repo, tmp_path, monkeypatch, marker, installed, launcher
):
    repo.write({marker: "", "flake.nix": ""})
    script(tmp_path / "bin/git", f'exec {shutil.which("git")} "$@"')
    for name in installed:
        script(tmp_path / "bin" / name, "exit 1")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert setup_of(repo).launcher == launcher


@pytest.mark.parametrize(
    ("launcher", "command"),
    [
        (NIX, "make check"),
        ("nix develop .#ci --impure -c", "sh -c 'make a && make b'"),
        ("opam exec --switch=coq --", "make -- all"),
        (None, "nix build"),
        (None, "nix develop && sh -c make"),
    ],
)
def test_split_launcher(launcher, command):
    assert split_launcher(f"{launcher or ''} {command}") == (launcher, command)


@pytest.mark.parametrize("shipped", sorted((ROOT / "gate").glob("*.yaml")), ids=lambda p: p.stem)
def test_a_copied_profile_is_the_same_profile(repo, shipped):
    repo.write(settings(profile=shipped.stem))
    original = setup_of(repo).profile
    repo.write({"mine.yaml": shipped.read_text(), **settings(profile="mine.yaml")})
    assert setup_of(repo).profile == original
    assert original.name == shipped.stem


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (settings(profile="agdaa"), "no profile named `agdaa`"),
        ({"p.yaml": "name: p\nchecker: isabelle\n"}, "no checker named `isabelle`"),
        ({"p.yaml": "name: p\nversion: 2\n"}, "version 2 is newer"),
        ({"p.yaml": "name: p\ninnert: [a]\n"}, "p.yaml:2: unknown setting"),
        ({"p.yaml": "name: p\nlocks: [/etc/a]\n"}, "p.yaml:2: `locks`"),
        (settings(" "), "is blank"),
        (settings("true", launcher="nix 'develop"), "no closing quotation"),
        (settings(), "no gate was found"),
    ],
)
def test_bad_configuration_is_named(repo, files, cause):
    repo.write({**settings(profile="p.yaml"), **files})
    with pytest.raises(AgentkitError, match=cause):
        resolve_gate(open_project(repo.root))
