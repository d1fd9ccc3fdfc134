"""The script that a gate's command becomes."""

import subprocess

import pytest

from agentkit.checkers.diagnostics import Diagnostic
from agentkit.gate.run.nix import out_of_nix
from agentkit.gate.summary import summarise
from agentkit.toolchain.script import builds_with_nix, shell_script
from tests.support.gates import gate, settings

FEATURE = "--extra-experimental-features flakes"


def test_the_first_of_two_lines_fails(repo):
    repo.write(settings("(exit 7)\ntrue\n"))
    receipt = gate(repo)
    assert (receipt.verdict, receipt.exit_code) == ("red", 7)
    assert summarise(receipt)[0].startswith("red: `(exit 7) ⏎ true`")


@pytest.mark.parametrize(
    ("command", "code", "output"),
    [
        ("false; echo one line", 0, "one line\n"),
        ("false && true\necho on", 1, ""),
        ("! true\necho on", 1, ""),
        ("for n in 1 2; do\n  test $n = 2\ndone\necho on", 1, ""),
        ("false ||\n  echo or\n\n# Why\necho on\n", 0, "or\non\n"),
        ("if false\nthen :\nelse echo no\nfi\necho 'a\nb' \\\n  c", 0, "no\na\nb c\n"),
        ("cat <<END\nfalse\nEND\nx=1\necho $x", 0, "false\n1\n"),
        ("set +e\nfalse\necho $?", 0, "1\n"),
        ("false && true\nset +e\necho on", 1, ""),
        ("# No set +e here\nfalse\necho on", 1, ""),
    ],
)
def test_lines_stop_at_the_first_failure(command, code, output):
    done = subprocess.run(["sh", "-c", shell_script(command)], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (code, output)


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("nix build .#a && /bin/nix flake check", "nix build -L .#a && /bin/nix flake check -L"),
        ("nix --accept-flake-config build", "nix --accept-flake-config build -L"),
        (f"nix -v {FEATURE} build", f"nix -v {FEATURE} build -L"),
        ("unix build; nix develop -c lake build", "unix build; nix develop -c lake build"),
    ],
)
def test_nix_is_asked_for_its_whole_log(command, script):
    assert shell_script(command) == script


@pytest.mark.parametrize(
    ("command", "is_sealed"),
    [
        ("cd spec && nix build .#a -o outputs | tee log", True),
        ("nix build && ./check-more", False),
        ("nix build path:.", False),
        ("nix build --override-input stdlib ../stdlib", False),
        ("echo nix build", False),
    ],
)
def test_only_a_plain_flake_build_is_blind_to_all_but_tracked_files(command, is_sealed):
    assert builds_with_nix(command) == is_sealed


@pytest.mark.parametrize(
    ("path", "own"),
    [
        ("/build/source/spec/A.agda", "spec/A.agda"),
        (f"/tmp/nix-build-a.drv-0/{'a' * 32}-spec/A.agda", "spec/A.agda"),
        (f"/nix/store/{'a' * 32}-source/spec/A.agda", "spec/A.agda"),
        (f"/nix/store/{'a' * 32}-stdlib/spec/A.agda", None),
        ("/build/source/Generated.agda", None),
    ],
)
def test_a_path_in_nixs_copy(path, own):
    found = out_of_nix(Diagnostic(file=path, severity="error", message=path), ["spec/A.agda"])
    assert found.file == found.message == (own or path)
