import json
import shutil
from pathlib import Path
from urllib.parse import urldefrag

import pytest

from agentkit.errors import AgentkitError
from agentkit.project.project import open_project
from agentkit.site import output
from agentkit.site.building import build_site
from agentkit.site.output import MANIFEST, fill_folder
from tests.support.installing import cli
from tests.support.programs import ROOT
from tests.support.record import CALLS, Record, benchmark, call, calls_run, parse, receipt

QUIET = {"NO_MKDOCS_2_WARNING": "1"}


def contents(folder):
    return {name: (folder / name).read_bytes() for name in output.files_under(folder)}


@pytest.fixture
def filled(record):
    record.adr("001", f"## Why\n\nSee `{CALLS}#1` and `hay-*`.")
    record.cite(benchmark("hay-1"), benchmark("index"))
    prose = 'The gate passed, by ADR-001 §Why. {{ x }} `--8<-- "agentkit.yaml"`'
    record.report(prose, [calls_run(call()), receipt()], tools="check_file 1")
    record.commit("Add the record")
    return record


def assert_links_hold(folder):
    """Every link of the generated part of every page reaches its file and its anchor."""
    articles = {
        path: parse(text[text.index('<div class="ak">') : text.index("</article>")])
        for path in folder.rglob("*.html")
        if '<div class="ak">' in (text := path.read_text(encoding="utf-8"))
    }
    assert len(articles) > 15
    for path, article in articles.items():
        for element in article.all():
            href = element.attributes.get("href") or element.attributes.get("src")
            if href and not href.startswith("https://github.com/acme/proofs"):
                name, anchor = urldefrag(href)
                target = (path.parent / name).resolve() if name else path
                target = target / "index.html" if target.is_dir() else target
                assert target.is_file(), f"{path}: {href}"
                assert not anchor or len(articles[target].all(f"#{anchor}")) == 1, f"{path}: {href}"


def test_a_fresh_clone_builds_the_same_bytes_and_stays_clean(filled, mkdocs, tmp_path):
    built = cli(filled, "site", "build", "--json", cwd="docs").json
    filled.git("clone", "--quiet", ".", tmp_path / "ein Klon é")
    clone = Record(tmp_path / "ein Klon é")
    elsewhere = {"TZ": "Asia/Tokyo", "LC_ALL": "C", "SOURCE_DATE_EPOCH": "1"}
    clone.agentkit("site", "build", "--out", "../out", env=elsewhere)
    assert contents(Path(built["path"])) == contents(tmp_path / "out")
    assert filled.git("status", "--porcelain") == clone.git("status", "--porcelain") == ""
    assert_links_hold(tmp_path / "out")


def test_a_refused_build_leaves_the_last_good_site(filled, tmp_path):
    fill_folder(tmp_path / "out", {"index.html": b"good"})
    before = contents(tmp_path / "out")
    filled.replace("reports/2026-03-01-one.md", "check_file 1", "check_file 7")
    result = cli(filled, "site", "build", "--out", "../out", "--json", expect=1)
    assert "reports/2026-03-01-one.md:9: error [header-count]" in result.stderr
    assert [(each["line"], each["rule"]) for each in result.json["problems"]] == [
        (9, "header-count")
    ]
    assert contents(tmp_path / "out") == before


@pytest.mark.slow
@pytest.mark.parametrize("builder", ["mkdocs", "zensical"])
def test_the_pages_work_inside_a_site_of_the_users(filled, builder):
    own = "site_name: Mine\ntheme: material\nmarkdown_extensions: [attr_list, pymdownx.snippets]\n"
    filled.write({"mkdocs.yml": own, "docs/index.md": "[Evidence](evidence/index.md)\n"})
    cli(filled, "site", "build", "--markdown", "docs/evidence")
    filled.run(builder, "build", "--strict", expect=0, env=QUIET)
    assert filled.read("mkdocs.yml") == own
    assert_links_hold(filled.root / "site/evidence")


@pytest.mark.slow
def test_the_manuals_hook_adds_the_record_and_shows_each_adr_once(filled):
    hook = ROOT / "scripts/mkdocs_record.py"
    settings = f"site_name: M\ntheme: material\nuse_directory_urls: false\nhooks: ['{hook}']\n"
    settings += "nav: [index.md, Record: [record/index.md]]\nnot_in_nav: /record/\n"
    filled.write({"mkdocs.yml": settings, "docs/index.md": "[Why](adr/001-choice.md)\n"})
    filled.run("mkdocs", "build", "--strict", expect=0, env=QUIET)
    assert_links_hold(filled.root / "site/record")
    assert '<a href="record/adrs/001-choice/index.html">Why' in filled.read("site/index.html")
    assert not (filled.root / "site/adr").exists()
    assert "md-nav__item--active" in filled.read("site/record/adrs/001-choice/index.html")


def test_mkdocs_alone_makes_the_same_site_from_the_project(filled, mkdocs, tmp_path):
    ours = contents(build_site(open_project(filled.root), tmp_path / "out"))
    fill_folder(tmp_path / "tree", filled.draft().draft.mkdocs_project())
    filled.run("mkdocs", "build", "--strict", cwd="../tree", expect=0, env=QUIET)
    theirs = contents(tmp_path / "tree/site")
    assert {name for name in ours if ours[name] != theirs.get(name)} == {MANIFEST, ".nojekyll"}


@pytest.mark.slow
def test_the_whole_project_builds_under_zensical(filled):
    cli(filled, "site", "build", "--mkdocs", "../tree")
    filled.run("zensical", "build", "--strict", cwd="../tree", expect=0)
    assert_links_hold(filled.root.parent / "tree/site")


@pytest.mark.parametrize("option", ["--out", "--markdown", "--mkdocs"])
def test_a_folder_of_the_users_is_refused(record, option):
    record.write({"site/mine.html": "mine"})
    result = cli(record, "site", "build", option, "site", expect=2)
    assert "did not make" in result.stderr
    assert contents(record.root / "site") == {"mine.html": b"mine"}


def test_a_rebuild_removes_only_its_own_stale_files(tmp_path):
    fill_folder(tmp_path / "out", {"a/old.html": b"", "b/old.html": b"", "index.html": b"1"})
    (tmp_path / "out/b/mine").write_text("mine")
    fill_folder(tmp_path / "out", {"index.html": b"2"})
    assert set(contents(tmp_path / "out")) == {MANIFEST, "b/mine", "index.html"}
    assert not (tmp_path / "out/a").exists()
    with pytest.raises(AgentkitError, match="b/mine is in the site's way"):
        fill_folder(tmp_path / "out", {"index.html": b"3", "b/mine": b""})
    assert contents(tmp_path / "out")["index.html"] == b"2"


def test_nothing_outside_the_folder_is_touched(tmp_path):
    out, other = tmp_path / "out", tmp_path / "other"
    fill_folder(other, {"file": b"keep"})
    fill_folder(out, {"runs/file": b""})
    shutil.rmtree(out / "runs")
    (out / "runs").symlink_to(other)
    listed = ["../other/file", str(other / "file"), "runs/file"]
    (out / MANIFEST).write_text(json.dumps({"version": 1, "files": listed}))
    with pytest.raises(AgentkitError, match="in the site's way"):
        fill_folder(out, {"runs/new": b""})
    fill_folder(out, {"index.html": b""})
    assert set(contents(other)) == {MANIFEST, "file"}


@pytest.mark.parametrize("survived", range(3))
def test_the_next_build_finishes_one_that_was_killed(tmp_path, monkeypatch, survived):
    out, put = tmp_path / "out", output._put
    fill_folder(out, {"old": b"", "index.html": b"1"})
    turns = iter(range(survived))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(output, "_put", lambda *arguments: (next(turns), put(*arguments)))
        fill_folder(out, {"a": b"", "b": b"", "index.html": b"2"})
    assert contents(out)["index.html"] == b"1"
    fill_folder(out, {"b": b"3"})
    assert set(contents(out)) == {MANIFEST, "b"}


@pytest.mark.parametrize(
    ("manifest", "problem"),
    [('{"version": 2, "files": []}', "version 2 is newer"), ("[", "not a list of a site's files")],
)
def test_a_manifest_that_cannot_be_read_stops_the_build(tmp_path, manifest, problem):
    (tmp_path / MANIFEST).write_text(manifest)
    with pytest.raises(AgentkitError, match=problem):
        fill_folder(tmp_path, {})
