"""agentkit as a later release would be, with one more kind of run: `python toy_kind.py ARGS`."""

from msgspec import structs

from agentkit.runs.record import Record


class ToyRun(Record, frozen=True, kw_only=True, tag="toy"):
    title = "Toy runs"

    module: str | None
    pieces: int

    def headline(self):
        return f"<{self.pieces}> pieces"

    def facts(self):
        return [("module", self.module or "-")]

    def redacted(self, disclosure):
        return self if disclosure.names else structs.replace(self, module=None)


if __name__ == "__main__":
    from agentkit.cli.main import main
    from agentkit.runs.kinds import KINDS

    KINDS["toy"] = ToyRun
    raise SystemExit(main())
