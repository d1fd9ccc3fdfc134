from typing import Literal

from msgspec import Struct


class ReportSettings(Struct, frozen=True, kw_only=True):
    folder: str = "reports"
    """Where field reports go. It may be in another repository."""
    shared: bool = False
    """This repository is a record: it holds other projects' reports, runs and ADRs, and no proofs.
    `init --record` sets it."""
    visibility: Literal["public", "private"] = "public"
    """With `private`, scaffolds and cited runs hold no repository, branch, file or module name,
    and `report check` refuses a report that names the repository. Unless you state `public`, a new
    report that goes to another repository is private."""
    include_content: bool = False
    """Whether cited runs keep the arguments and results of calls, and the checker's messages,
    which quote your sources. It has no effect when `visibility` is `private`."""
