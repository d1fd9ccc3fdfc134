"""The commands that write, each with what must hold after any fault, and after a run that ends.

`start` prepares a round and returns its command. `is_safe` and `is_done` assert.
"""

import json
import sys

from tests.support.programs import ROOT
from tests.support.stored import stored

MODULE = "src/Goal.agda"
HEADER = """\
module Goal where

open import Agda.Builtin.Nat
open import Peano.Equality

-- The user's own words, ∀ of them.
unit : ∀ n → n + 0 ≡ n
"""
CLIENT = ROOT / "skills/driving-mcp-over-stdio/scripts/mcp_call.py"


class Index:
    def start(self, repo, number):
        self.name = f"Goal.round{number}"
        repo.write({MODULE: f"module Goal where\nround{number} : Set₁\nround{number} = Set\n"})
        return ["agentkit", "index"]

    def is_safe(self, repo):
        assert repo.agentkit("lookup", self.name, "--json").json["type"] == "Set₁"

    def is_done(self, repo):
        found = repo.agentkit("index", "--json").json
        assert found["missing"] == []
        assert found["digest"] == repo.agentkit("index", "--rebuild", "--json").json["digest"]


class Edit:
    """The file is as it was or whole, and never between."""

    before = f"{HEADER}unit n = ?\n-- The end.\n"

    def start(self, repo, number):
        repo.write({MODULE: self.before})
        return self.command

    def is_safe(self, repo):
        if repo.read(MODULE) != self.before:
            self.is_done(repo)

    def is_done(self, repo):
        text = repo.read(MODULE)
        assert text.startswith(HEADER) and text.endswith("\n-- The end.\n")
        assert (text.count("\nunit zero"), text.count("\nunit (suc n)")) == (1, 1)


class Prove(Edit):
    command = ("agentkit", "prove", MODULE, "--local", "--seconds", "120", "--apply")


class Split(Edit):
    arguments = json.dumps({"filePath": MODULE, "line": 8, "variables": ["n"], "apply": True})
    command = (sys.executable, CLIENT, "split", arguments, "--", "agentkit", "serve")


class Bench:
    def start(self, repo, number):
        suite = ROOT / "examples/peano-suite"
        return ["agentkit", "bench", "run", suite, "--solver=gold", "--limit=2", "--jobs=2"]

    def is_safe(self, repo):
        """A fault is never taken for a failure to prove."""
        for run in stored(repo, "benchmark"):
            assert {each["status"] for each in run["attempts"]} <= {"solved", "anomaly"}

    def is_done(self, repo):
        assert [each["solved"] for each in stored(repo, "benchmark")[-1]["attempts"]] == [True] * 2


class Push:
    def start(self, repo, number):
        self.receipt = repo.agentkit("gate", "--fresh", "--json").json["id"]
        return ["agentkit", "runs", "push"]

    def is_safe(self, repo):
        assert self.receipt in [run["id"] for run in stored(repo, "gate")]
        repo.git("-C", repo.git("remote", "get-url", "origin"), "fsck", "--connectivity-only")

    def is_done(self, repo):
        origin = repo.git("remote", "get-url", "origin")
        pushed = repo.git("-C", origin, "ls-tree", "-r", "refs/agentkit/receipts")
        assert all(run["id"] in pushed for run in stored(repo, "gate"))


class Prune:
    def start(self, repo, number):
        for _ in range(2):
            self.receipt = repo.agentkit("gate", "--fresh", "--json").json["id"]
        return ["agentkit", "runs", "prune", "--keep", "0"]

    def is_safe(self, repo):
        assert self.receipt in repo.agentkit("verify").stdout

    def is_done(self, repo):
        assert [run["id"] for run in stored(repo, "gate")] == [self.receipt]


JOBS = (Index, Prove, Split, Bench, Push, Prune)
