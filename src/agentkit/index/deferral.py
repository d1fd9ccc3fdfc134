"""The project's files that the index does not ask the checker to check."""

from agentkit.project.project import Project
from agentkit.sources.globs import Globs
from agentkit.toolchain.detect import gate_profile


class Deferral:
    def __init__(self, project: Project) -> None:
        self._as_text = Globs(project.settings.index.as_text)
        covers = gate_profile(project).covers | project.settings.gate.covers
        self._gates = {name: Globs(patterns) for name, patterns in covers.items()}

    def reason(self, file: str, is_compiled: bool = False) -> str | None:
        """Files get a gate of their own because they take long, so they wait for that gate."""
        if file in self._as_text:
            return "`index.as_text` names it."
        gate = next((name for name, files in self._gates.items() if file in files), None)
        return f"`agentkit gate {gate}` has yet to check it." if gate and not is_compiled else None
