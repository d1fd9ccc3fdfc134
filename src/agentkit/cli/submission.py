"""What `report submit` and `adr submit` share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from agentkit.problems import Problem
from agentkit.terminal import counted, say

if TYPE_CHECKING:
    from agentkit.reports.branching import Review, Submission

PushFlag = Annotated[bool, typer.Option("--push", help="Push the branch.")]
RemoteOption = Annotated[
    str, typer.Option(metavar="NAME", help="The remote to branch from and push to.")
]


class Outcome(NamedTuple):
    done: "Submission | None" = None
    problems: tuple[Problem, ...] = ()
    remedy: str = ""

    def described(self) -> dict[str, Any]:
        nothing = {"branch": None, "commit": None, "base": None, "files": ()}
        undone = dict.fromkeys(("created", "pushed", "staged"), False)
        fields = vars(self.done) if self.done else nothing | undone
        return {**fields, "problems": self.problems}

    def show(self, remote: str) -> None:
        if self.problems:
            say("\n".join([*map(str, self.problems), self.remedy]))
        if done := self.done:
            state = "Committed on" if done.created else "Unchanged on"
            files = counted(len(done.files), "file")
            say(f"{state} {done.branch} ({done.commit[:12]}): {files}.")
            say(f"Pushed to {remote}." if done.pushed else "To push it, add --push.")
            if done.staged:
                say("Your copies are staged. Once it is merged: git pull --autostash")


def reviewed(submit: "Callable[[Review], Submission]") -> Outcome:
    """Submit, unless the site would not build afterwards."""
    from agentkit.site.preflight import refuse_if_it_breaks_the_site
    from agentkit.site.problems import SiteRefusedError

    try:
        return Outcome(submit(refuse_if_it_breaks_the_site))
    except SiteRefusedError as refusal:
        return Outcome(None, tuple(refusal.problems), refusal.remedy)
