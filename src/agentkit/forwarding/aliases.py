"""Answers for an old module or name from its new place, with a warning that names that place."""

import warnings
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

from agentkit.forwarding.table import MODULES, NAMES

_ROOT = "agentkit."


def alias_spec(module: str) -> ModuleSpec | None:
    if _new_module(module) is None:
        return None
    is_package = any(f"{_ROOT}{old}".startswith(f"{module}.") for old in MODULES)
    return ModuleSpec(module, _AliasLoader(), is_package=is_package)


def moved_value(module: str, name: str) -> object:
    """The value of a name that has left a module which still exists."""
    place = _new_place(module, name)
    if place is None:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    home, new_name = place
    value = getattr(home, new_name)
    _warn(f"{module}.{name}", f"{home.__name__}.{new_name}", stacklevel=4)
    return value


class _AliasLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        _warn(module.__name__, _new_module(module.__name__), stacklevel=2)
        module.__class__ = _Alias


class _Alias(ModuleType):
    """A module that has moved. Reading, setting and deleting a name all reach its new place."""

    def __getattr__(self, name: str) -> object:
        if name == "__all__":
            return [each for each in dir(self) if not each.startswith("_")]
        home, new_name = self.__place(name)
        value = getattr(home, new_name)
        if _key(self.__name__, name) in NAMES:
            _warn(f"{self.__name__}.{name}", f"{home.__name__}.{new_name}", stacklevel=2)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        # Python binds an imported child in its package. The real package keeps its real child.
        if isinstance(value, _Alias) or name.startswith("__"):
            super().__setattr__(name, value)
        else:
            setattr(*self.__place(name), value)

    def __delattr__(self, name: str) -> None:
        delattr(*self.__place(name))

    def __dir__(self) -> list[str]:
        prefix = _key(self.__name__, "")
        renamed = {old.removeprefix(prefix) for old in NAMES if old.startswith(prefix)}
        return sorted(renamed.union(dir(import_module(_ROOT + MODULES[prefix[:-1]]))))

    def __place(self, name: str) -> tuple[ModuleType, str]:
        place = None if name.startswith("__") else _new_place(self.__name__, name)
        if place is None:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return place


def _new_module(module: str) -> str | None:
    new = MODULES.get(module.removeprefix(_ROOT))
    return new and _ROOT + new


def _new_place(module: str, name: str) -> tuple[ModuleType, str] | None:
    if new := NAMES.get(_key(module, name)):
        home, _, new_name = new.rpartition(".")
        return import_module(_ROOT + home), new_name
    if new := _new_module(module):
        return import_module(new), name
    return None


def _key(module: str, name: str) -> str:
    return f"{module.removeprefix(_ROOT)}.{name}"


def _warn(old: str, new: str | None, stacklevel: int) -> None:
    """`stacklevel` counts from the caller. Python shows the warning for the importer's own line."""
    warnings.warn(f"{old} is now {new}", DeprecationWarning, stacklevel=stacklevel + 1)
