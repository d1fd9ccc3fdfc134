"""One review, from the names of two revisions to a stored run."""

import time
from dataclasses import dataclass

from agentkit.drivers.registry import DRIVERS, Drivers
from agentkit.errors import AgentkitError
from agentkit.gate.commits import read_commits
from agentkit.index.deferral import Deferral
from agentkit.index.index import Index
from agentkit.index.indexer import Indexer
from agentkit.process.task import Task
from agentkit.project.checkout import SETTINGS_FILE
from agentkit.project.git import git
from agentkit.project.project import Project, private_home_pointer
from agentkit.project.settings import Settings
from agentkit.review.compare import Comparison, compare
from agentkit.review.recipe import Recipe, no_longer_covered, read_recipe, recipe_changes
from agentkit.review.revisions import doubt_about_base, resolve_revisions
from agentkit.runs.identity import is_scripted, new_run_id, now
from agentkit.runs.record import Finding
from agentkit.runs.review import CHANGE_KINDS, ReviewRun
from agentkit.runs.sessions import session_id
from agentkit.runs.store import Store
from agentkit.sources.roles import PathRoles
from agentkit.sources.scratch_checkout import scratch_checkout
from agentkit.sources.snapshot import working_snapshot
from agentkit.toolchain.detect import gate_profile, gate_setup

_COMPARED_TEXT = "This compared source text. The checker read neither side, so run the gate too."


@dataclass(frozen=True)
class _State:
    project: Project
    index: Index
    recipe: Recipe
    sources: str | None


def review(
    project: Project, revisions: str | None, task: Task, drivers: Drivers | None = None
) -> ReviewRun:
    """`revisions` are `BASE` or `BASE..HEAD`. The working tree is only read."""
    started, began = now(), time.monotonic()
    if (checker := gate_profile(project).checker) and checker not in DRIVERS:
        cause = f"a {checker} project cannot be reviewed, since it has no index"
        raise AgentkitError(cause, f"Review works on {' and '.join(DRIVERS)} projects.")
    base, head = resolve_revisions(project.checkout, revisions)
    after = _commit(project, head, "head", task) if head else _working_tree(project, task, drivers)
    before = _commit(project, base, "base", task)
    task.activity = "Comparing"
    # A branch cannot accept its own assumptions.
    accepted = _accepted(before) & _accepted(after)
    unchecked = no_longer_covered(before.recipe, after.recipe, after.index)
    comparison = compare(before.index, after.index, accepted, unchecked)
    changes = [*comparison.changes, *recipe_changes(before.recipe, after.recipe, after.index)]
    doubt = doubt_about_base(project.root) if revisions is None else None
    doubts = [Finding(rule="base-in-doubt", message=doubt)] if doubt else []
    store = Store(project.checkout)
    run = ReviewRun(
        id=new_run_id("review", started),
        started=started,
        project=project.checkout.name(),
        session=task.session or session_id(store),
        scripted=is_scripted(),
        base=base,
        head=head,
        sources=after.sources,
        toolchain=after.index.toolchain,
        seconds=round(time.monotonic() - began, 3),
        changes=tuple(sorted(changes, key=lambda each: CHANGE_KINDS.index(each.kind))),
        unknown=(unknown := _unknown(comparison, before)),
        findings=(*doubts, *_findings(unknown, before.index, after.index)),
    )
    store.save(run)
    return run


def _accepted(state: _State) -> set[str]:
    return set(state.project.settings.review.accepted_assumptions)


def _working_tree(project: Project, task: Task, drivers: Drivers | None) -> _State:
    snapshot = working_snapshot(project)
    index = Indexer(project, drivers).refresh(task, exact=True)
    return _state(project, index, snapshot.sources if snapshot else None)


def _commit(project: Project, commit_id: str, side: str, task: Task) -> _State:
    [commit] = read_commits(project, commit_id)
    roles = PathRoles(project, gate_profile(project))
    task.activity = f"Checking out {commit_id[:12]}"
    with scratch_checkout(project.checkout, commit.tree, roles, task.cancelled, side) as scratch:
        # Both sides are read by today's toolchain, which only today's settings lead to.
        pointer = private_home_pointer(scratch)
        assert pointer
        pointer.unlink(missing_ok=True)
        if project.settings_path.exists():
            pointer.parent.mkdir(exist_ok=True)
            pointer.write_text(f"{project.home}\n", encoding="utf-8")
        index = Indexer(project, root=scratch.root).refresh(task, exact=True)
        has_settings = SETTINGS_FILE in commit.tree.entries or project.home != project.root
        settings = commit.project.settings if has_settings else Settings()
        then = Project(scratch, project.home, settings)
        return _state(then, index, commit.sources())


def _state(here: Project, index: Index, sources: str | None) -> _State:
    def read(name: str) -> str:
        return (here.root / name).read_text(encoding="utf-8", errors="replace")

    listed = git(here.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    files = dict.fromkeys(
        name for name in sorted(listed.split("\0")) if (here.root / name).is_file()
    )
    return _State(here, index, read_recipe(here, gate_setup(here), index, files, read), sources)


def _unknown(comparison: Comparison, base: _State) -> tuple[str, ...]:
    """Less those that the project never has checked, while they and their imports stand."""
    roles = PathRoles(base.project, gate_profile(base.project))
    deferral = Deferral(base.project)

    def is_set_aside(module: str) -> bool:
        file = base.index.shown_path(module)
        return bool(deferral.reason(file)) or file in roles.expected_failures

    return tuple(
        module
        for module in comparison.unknown
        if module in comparison.affected or not is_set_aside(module)
    )


def _findings(unknown: tuple[str, ...], base: Index, head: Index) -> tuple[Finding, ...]:
    found = [
        Finding(rule="left-out", message=sentence)
        for sentence in dict.fromkeys((*base.skipped, *head.skipped))
    ]
    if any(each.status == "parsed" for each in head.entries.values()):
        found.insert(0, Finding(rule="compared-text", message=_COMPARED_TEXT))
    for module in unknown:
        side, index = ("head", head) if module in head.missing else ("base", base)
        message = f"At the {side}: {index.module(module).problem}"
        found.append(Finding(rule="not-indexed", message=message, file=index.shown_path(module)))
    return tuple(found)
