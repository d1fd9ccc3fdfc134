"""Two authors, two projects, one configuration repository and one record, from end to end."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.installing import cli
from tests.support.programs import ROOT, require
from tests.support.reports import filled
from tests.support.repository import Repository

SECRET = "moon-shot"
NO_BUILD = shutil.ignore_patterns("_build")
SKILL = """\
---
name: naming-lemmas
description: The team's names for lemmas. Use when you add or rename a lemma.
---

# Naming lemmas

Name the operator first.
"""


class Author:
    """Someone with a machine of their own: a home, a project, and a clone of the record."""

    def __init__(self, name, folder, project, origin, record):
        self.home = folder / name.lower()
        self.env = {"HOME": str(self.home), "AGENTKIT_SESSION": f"{project}-monday"}
        self.env |= {f"XDG_{each}_HOME": str(self.home / each) for each in ("STATE", "DATA")}
        identity = f"[user]\nname = {name}\nemail = {name.lower()}@example.org\n"
        Repository(self.home).write({".gitconfig": identity})
        shutil.copytree(ROOT / "examples/peano", self.home / project, ignore=NO_BUILD)
        self.project = Repository.create(self.home / project)
        self.project.git("remote", "add", "origin", origin)
        self.project.git("clone", "--quiet", record, self.home / "record")
        self.record = Repository(self.home / "record")

    def __call__(self, repository, *arguments, expect=0):
        return cli(repository, *arguments, expect=expect, env=self.env)

    def report(self, worktree, slug, *options, **answers):
        """Run the gate, write a report on it and push that. Returns the branch."""
        self(worktree, "gate")
        path = Path(self(worktree, "report", "new", slug, *options, "--json").json["path"])
        path.write_text(filled(path.read_text(), What_worked="The gate passed.", **answers))
        return self(worktree, "report", "submit", path, "--push", "--json").json["branch"]


def merge(maintainer, branch):
    maintainer.git("pull", "--quiet")
    maintainer.git("merge", "--no-ff", "--message", "Merge", f"origin/{branch}")
    maintainer.git("push", "--quiet")


@pytest.mark.slow
def test_a_team_shares_skills_and_one_record(tmp_path, mkdocs):
    require("agda")
    files = {"skills/naming-lemmas/SKILL.md": SKILL, "instruction.md": "Prefer setoids.\n"}
    configuration = Repository.create(tmp_path / "configuration", files)
    source = configuration.root.as_uri()
    maintainer, remote = Repository.create(tmp_path / "maintainer"), Repository(tmp_path / "r.git")
    cli(maintainer, "init", "--yes", "--record", "--ci")
    maintainer.commit("Start the record")
    maintainer.git("init", "--quiet", "--bare", "--initial-branch=main", remote.root)
    maintainer.git("remote", "add", "origin", remote.root)
    maintainer.git("push", "--quiet", "--set-upstream", "origin", "main")

    # Ada's project is public, and installs for everyone. Bo's is private, and so is his install.
    ada = Author("Ada", tmp_path, "peano", "git@github.com:acme/peano.git", remote.root)
    bo = Author("Bo", tmp_path, SECRET, f"git@github.com:acme/{SECRET}.git", remote.root)
    ada.project.write(
        {"agentkit.yaml": "reports:\n  folder: ../record/reports\n  visibility: public\n"}
    )
    ada(ada.project, "init", "--yes", "--agent", "claude", "--from", source)
    ada.project.commit("Install agentkit")
    bo(bo.project, "init", "--yes", "--agent", "claude", "--private", "--from", source)
    configuration.replace("skills/naming-lemmas/SKILL.md", "operator first", "property last")
    configuration.commit("Change the convention")
    for author in (ada, bo):
        author(author.project, "update", "--yes")
        assert "property last" in author.project.read(".claude/skills/naming-lemmas/SKILL.md")
    assert "Prefer setoids." in "".join(x.read_text() for x in ada.project.root.glob("*.md"))
    assert bo.project.git("status", "--porcelain") == ""
    ada.project.commit("Update the skills")

    # Ada works in a worktree that lies elsewhere, and sends her project's decision too.
    ada.project.git("worktree", "add", "--quiet", tmp_path / "trees/lemma")
    issue = {"Issue_or_pull_request": "issue 12."}
    merge(maintainer, ada.report(Repository(tmp_path / "trees/lemma"), "lemma", **issue))
    merge(maintainer, ada(ada.project, "adr", "submit", "--push", "--json").json["branch"])
    ada.record.git("pull", "--quiet")
    ada(ada.record, "site", "publish")

    merge(maintainer, bo.report(bo.project, "refactor", "--to", bo.record.root / "reports"))
    bo.record.git("pull", "--quiet")
    bo(bo.record, "site", "publish")
    assert "refactor.html would go" in ada(ada.record, "site", "publish", expect=2).stderr
    ada.record.git("pull", "--quiet")
    assert not ada(ada.record, "site", "publish", "--json").json["pushed"]
    assert ada.record.git("status", "--porcelain") == bo.record.git("status", "--porcelain") == ""

    # A stranger has the record alone, and gets the site that is live.
    (tmp_path / "far").mkdir()
    remote.git("clone", "--quiet", ".", tmp_path / "far/record")
    stranger = Repository(tmp_path / "far/record")
    assert "2 reports checked, 0 refused" in cli(stranger, "report", "check").stdout
    assert not cli(stranger, "site", "publish", "--json").json["pushed"]
    assert remote.git("rev-parse", "main") in remote.git("log", "-1", "gh-pages")

    names = remote.git("ls-tree", "-r", "--name-only", "gh-pages").split("\n")
    lemma, refactor, decision = (
        remote.git("show", f"gh-pages:{next(name for name in names if name.endswith(ending))}")
        for ending in ("-lemma.html", "-refactor.html", "001-builtins-only.html")
    )
    assert "By Ada" in lemma and "https://github.com/acme/peano/issues/12" in lemma
    assert f"https://github.com/acme/peano/commit/{ada.project.git('rev-parse', 'HEAD')}" in lemma
    assert "By Bo, on a private repository" in refactor and "github.com/acme" not in refactor
    assert "Decision of acme/peano" in decision
    assert remote.git("show", "gh-pages:index.html").count('class="ak-history-of"') == 2

    everything = remote.git("cat-file", "--batch-all-objects", "--batch") + remote.git("show-ref")
    assert "acme/peano" in everything
    assert SECRET not in everything.lower() and os.fspath(tmp_path) not in everything
