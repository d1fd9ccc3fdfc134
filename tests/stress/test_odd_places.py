"""The whole loop, on real Agda, in repositories that are not the usual kind."""

import re
import shutil
from functools import partial

import pytest

from tests.support.faults import RECORD, requests
from tests.support.installing import cli
from tests.support.repository import Repository

MODULE = "src/Peano/Addition.lagda.md"


def with_spaces_and_unicode(library):
    return Repository(library.root.rename(library.root.with_name("Pëano's ∀ library")))


def with_a_detached_head(library):
    library.git("switch", "--quiet", "--detach")
    return library


def with_no_commits(library):
    shutil.rmtree(library.root / ".git")
    library.git("init", "--quiet")
    return library


def a_shallow_clone(library):
    library.commit("Second")
    library.git("clone", "--quiet", "--depth=1", library.root.as_uri(), "../shallow")
    return Repository(library.root.with_name("shallow"))


def add_submodule(outer, inner):
    outer.git(
        "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", inner.root, "inner"
    )
    outer.commit("Add a submodule")


def holding_a_submodule(library):
    add_submodule(library, Repository.create(library.root.with_name("other"), {"a.txt": "a"}))
    return library


def inside_a_submodule(library):
    outer = Repository.create(library.root.with_name("outer"))
    add_submodule(outer, library)
    return Repository(outer.root / "inner")


def without_git(library):
    shutil.rmtree(library.root / ".git")
    return library


@pytest.mark.parametrize(
    ("arrange", "locale"),
    [
        (with_spaces_and_unicode, "C.UTF-8"),
        (with_spaces_and_unicode, "C"),
        (with_a_detached_head, "C"),
        (with_no_commits, "C.UTF-8"),
        (a_shallow_clone, "C.UTF-8"),
        (holding_a_submodule, "C.UTF-8"),
        (inside_a_submodule, "C.UTF-8"),
        (without_git, "C.UTF-8"),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_the_loop(library, mkdocs, monkeypatch, arrange, locale):
    place = arrange(library)
    monkeypatch.setenv("LC_ALL", locale)
    monkeypatch.setenv("AGENTKIT_SESSION", "odd")
    # Python reads the locale as it starts, so another locale needs new processes.
    agentkit = place.agentkit if locale == "C" else partial(cli, place)
    agentkit("init", "--yes")

    place.replace(MODULE, "+-zero zero    = refl", "+-zero zero    = zero")
    red = agentkit("gate", "--json", expect=2, cwd="src").json
    assert (red["diagnostics"][0]["file"], red["diagnostics"][0]["line"]) == (MODULE, 16)
    place.replace(MODULE, "= zero", "= refl")
    green = agentkit("gate", "--json").json
    assert green["coverage"] == {"checked": 4, "total": 4, "missing": []}
    if arrange is not without_git:
        place.git("add", "--all")
        assert "reused" in place.run("git", "commit", "--message", "Install", expect=0).stderr
        agentkit("verify", "HEAD")

    place.agentkit(*RECORD, stdin=requests(2), cwd="src")
    report = agentkit("report", "new", "odd", "--json").json["path"]
    place.write({report: re.sub(r"FILL.*", "Not said.", place.read(report))})
    [checked] = agentkit("report", "check", "--json").json["reports"]
    assert checked["claims"][0]["low"] == 2
    assert {claim["status"] for claim in checked["claims"]} == {"supported"}
    site = Repository(agentkit("site", "build", "--json").json["path"])
    assert green["id"] in site.read(next(site.root.glob("reports/*odd.html")))
