import pytest

from agentkit.errors import AgentkitError
from agentkit.project.project import open_project
from agentkit.site.building import Watcher
from agentkit.site.publishing import publish_site
from tests.support.installing import cli
from tests.support.record import Record
from tests.support.repository import Repository


@pytest.fixture
def remote(record, tmp_path):
    record.git("init", "--quiet", "--bare", tmp_path / "remote.git")
    record.git("remote", "add", "origin", tmp_path / "remote.git")
    return Repository(tmp_path / "remote.git")


def publish(record, remote=None, branch="gh-pages", watcher=None):
    return publish_site(open_project(record.root), remote, branch, watcher)


def push_by_hand(record, files):
    """Someone else adds a commit to the branch."""
    record.git("clone", "--quiet", "--branch", "gh-pages", "../remote.git", "../other")
    other = Repository(record.root.with_name("other"))
    other.write(files)
    other.commit("By hand")
    other.git("push", "--quiet")
    return other.git("rev-parse", "HEAD")


def test_publishing_adds_commits_keeps_a_cname_and_leaves_the_checkout_alone(
    record, remote, mkdocs
):
    record.adr("001")
    record.commit("Decide")
    record.write({".gitignore": "*.html\n", "staged": ""})
    record.git("add", "staged")
    before = record.git("status", "--porcelain"), record.git("branch")
    hook = {"GIT_INDEX_FILE": str(record.root / ".git/index"), "GIT_DIR": "elsewhere"}
    first = record.agentkit("site", "publish", "--json", env=hook).json
    assert first == {"remote": "origin", "branch": "gh-pages", "pushed": True} | {
        "commit": remote.git("rev-parse", "gh-pages"),
        "source": record.git("rev-parse", "HEAD"),
    }
    assert remote.git("log", "--format=%b", "gh-pages") == f"Source: {first['source']}"
    assert (record.git("status", "--porcelain"), record.git("branch")) == before
    by_hand = push_by_hand(record, {"CNAME": "evidence.example.org\n"})
    assert not publish(record).pushed
    (record.root / "docs/adr/001-choice.md").rename(record.root / "docs/adr/001-other.md")
    record.commit("Rename")
    assert publish(record).pushed
    names = set(remote.git("ls-tree", "-r", "--name-only", "gh-pages").split())
    assert {"CNAME", ".nojekyll", "index.html", "adrs/001-other.html"} <= names
    assert "adrs/001-choice.html" not in names
    assert remote.git("rev-parse", "gh-pages^") == by_hand


def test_a_clone_that_is_behind_is_told_what_would_go(record, remote, mkdocs):
    record.report()
    record.commit("First")
    behind = record.add_worktree("behind")
    record.report(name="2026-03-02-newer")
    record.report("Corrected.")
    record.commit("Second")
    live = publish(record).commit
    refusal = cli(behind, "site", "publish", expect=2).stderr
    assert "reports/2026-03-02-newer.html would go" in refusal
    assert "reports/2026-03-01-one.html would be replaced" in refusal
    assert remote.git("rev-parse", "gh-pages") == live
    assert cli(behind, "site", "publish", "--replace", "--json").json["pushed"]


@pytest.mark.parametrize("change", ["untracked", "ignored", "staged", "edited", "deleted"])
def test_what_no_commit_holds_is_not_published_unasked(record, remote, change):
    record.report()
    record.commit("First")
    name = "2026-03-01-one" if change in ("edited", "deleted") else "2026-03-02-draft"
    record.report("A draft.", name=name)
    if change == "ignored":
        record.write({".git/info/exclude": "*-draft.md\n"})
    elif change == "staged":
        record.git("add", "reports")
    elif change == "deleted":
        (record.root / f"reports/{name}.md").unlink()
    assert f"reports/{name}.md" in cli(record, "site", "publish", expect=2).stderr
    assert remote.git("for-each-ref") == ""


def test_a_sha_256_repository_publishes_twice_and_keeps_an_uncommitted_report(tmp_path, mkdocs):
    record = Record(tmp_path / "record")
    record.write({"README.md": ""})
    record.git("init", "--quiet", "--object-format=sha256")
    record.git("init", "--quiet", "--object-format=sha256", "--bare", "../remote.git")
    record.git("remote", "add", "origin", "../remote.git")
    record.commit("Start")
    record.report()
    cli(record, "site", "publish", "--uncommitted")
    (record.root / "reports/2026-03-01-one.md").rename(tmp_path / "away.md")
    assert "2026-03-01-one.html would go" in cli(record, "site", "publish", expect=2).stderr
    (tmp_path / "away.md").rename(record.root / "reports/2026-03-01-one.md")
    record.commit("Report")
    assert len(publish(record).commit) == 64


def test_a_branch_that_agentkit_did_not_make_is_refused(record, remote):
    record.git("push", "--quiet", "origin", "main:gh-pages")
    with pytest.raises(AgentkitError, match="did not make"):
        publish(record)
    assert remote.git("rev-parse", "gh-pages") == record.git("rev-parse", "main")


def test_a_push_that_came_first_is_never_overwritten(record, remote, mkdocs):
    class Rival(Watcher):
        def stage(self, name, total=None):
            if name.startswith("Checking"):
                record.git("push", "--quiet", "origin", "main:refs/heads/gh-pages")
            return super().stage(name, total)

    with pytest.raises(AgentkitError, match="rejected"):
        publish(record, watcher=Rival())
    assert remote.git("rev-parse", "gh-pages") == record.git("rev-parse", "main")


def test_a_record_with_errors_is_not_published(record, remote):
    record.report("[a](gone.md)")
    cli(record, "site", "publish", expect=1)
    assert remote.git("for-each-ref") == ""


@pytest.mark.parametrize(
    ("name", "branch", "cause"),
    [("--force", "gh-pages", "there is no remote"), ("origin", "a:b", "cannot be a branch")],
)
def test_a_wrong_name_is_refused(record, remote, name, branch, cause):
    with pytest.raises(AgentkitError, match=cause):
        publish(record, name, branch)


def test_a_private_install_has_to_name_its_remote(record, remote, tmp_path):
    record.write({".git/agentkit/home": f"{tmp_path / 'mine'}\n"})
    with pytest.raises(AgentkitError, match="private"):
        publish(record)
