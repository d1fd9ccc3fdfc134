"""Keeps the modules and names of earlier releases importable after they have moved.

Every command loads this file, so it only notices that an import is about to fail. The table is
loaded then, and never for a name that exists.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType


def forward_old_names() -> None:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder())


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("agentkit."):
            return None
        spec = PathFinder.find_spec(name, path, target)
        # A spec with no origin is a bare folder, such as a moved package's `__pycache__` leaves.
        if spec is None or spec.origin is None:
            from agentkit.forwarding.aliases import alias_spec

            return alias_spec(name) or spec
        if type(spec.loader) is SourceFileLoader:
            spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    """Gives each module a `__getattr__` for the names that have left it.

    One written in the module's own source would make mypy accept any misspelt import from it.
    """

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = ModuleType(spec.name)
        vars(module)["__getattr__"] = lambda name: _missing_name(module, name)
        return module


def _missing_name(module: ModuleType, name: str) -> object:
    # `from package import child` asks for the attribute before it imports the child.
    if name.startswith("_") or PathFinder.find_spec(name, vars(module).get("__path__", [])):
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
    from agentkit.forwarding.aliases import moved_value

    return moved_value(module.__name__, name)
