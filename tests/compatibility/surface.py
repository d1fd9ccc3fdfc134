"""Describes what agentkit offers as plain data, so that two releases can be compared.

As a script, it describes whichever agentkit it imports. Its arguments are the public Python names.
"""

import dis
import inspect
import json
import pkgutil
import sys
import typing
from contextlib import suppress

import anyio
import typer
from mcp import Client, StdioServerParameters

import agentkit
from agentkit.cli.app import build_app

_PROTOCOL_METHODS = ("__call__", "__enter__", "__exit__", "__iter__", "__len__", "__contains__")


def commands(command=None, path="agentkit"):
    """Each command's options, by every spelling, and its arguments, by position."""
    command = command or typer.main.get_command(build_app())
    parameters = {}
    positions = iter(range(1, 100))
    for each in command.params:
        is_option = each.param_type_name == "option"
        names = each.opts + each.secondary_opts if is_option else [f"argument {next(positions)}"]
        for name in names:
            parameters[name] = {
                "required": each.required,
                "flag": getattr(each, "is_flag", False),
                "many": each.multiple or each.nargs == -1,
                "choices": _choices(each.type_descriptor.annotation),
            }
    found = {path: parameters}
    for name, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{path} {name}")
    return found


def _choices(hint):
    return typing.get_args(hint) if typing.get_origin(hint) is typing.Literal else ()


def tools():
    """Each MCP tool's input schema, as a client is told it."""

    async def ask():
        server = StdioServerParameters(
            command=sys.executable, args=["-c", "from agentkit.server.app import serve; serve()"]
        )
        async with Client(server) as client:
            return {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}

    return anyio.run(ask)


def python_names(names):
    """Describes the names, and then each of agentkit's types that a description mentions."""
    found, waiting = {}, list(names)
    while waiting:
        name = waiting.pop()
        if name not in found:
            found[name] = describe(pkgutil.resolve_name(name))
            for member in found[name].values():
                mentioned = [each for types in member["types"].values() for each in types]
                waiting += [each for each in mentioned if each.startswith("agentkit.")]
    return found


def describe(value):
    """The value's members by name. The value itself, or a class's constructor, is named ""."""
    if not inspect.isclass(value):
        return {"": _member(value)}
    members = {"": {**_member(value.__init__), "parameters": _parameters(value)}}
    members[""]["types"]["bases"] = _class_names(value.__mro__[1:-1])
    for owner in reversed(value.__mro__):
        if not owner.__module__.startswith("agentkit."):
            continue
        members |= {name: _data(None) for name in _set_by_constructor(owner)}
        members |= {name: _member(inspect.getattr_static(value, name)) for name in vars(owner)}
    members |= {name: _data(hint) for name, hint in _hints(value).items()}
    return {
        name: member
        for name, member in members.items()
        if not name.startswith("_") or name in _PROTOCOL_METHODS
    }


def _member(value):
    if getter := getattr(value, "fget", None) or getattr(value, "func", None):  # A property.
        return _data(_hints(getter).get("return"))
    function = inspect.unwrap(value) if hasattr(value, "__wrapped__") else value
    if inspect.isfunction(function):
        types = {name: _class_names([hint]) for name, hint in _hints(function).items()}
        return {"parameters": _parameters(function), "types": types}
    if typing.get_origin(value):
        return _data(value)
    items = list(value.values()) if isinstance(value, dict) else value
    kinds = [type(item) for item in items] if isinstance(items, list | tuple) else [type(value)]
    return _data([kind for kind in kinds if kind.__module__.startswith("agentkit.")])


def _hints(value, unknown=None):
    """A name that is imported only for the type checker stands for `object`."""
    try:
        return typing.get_type_hints(value, localns=unknown)
    except NameError as error:
        return _hints(value, {**(unknown or {}), error.name: object})


def _data(hint):
    return {"parameters": None, "types": {"value": _class_names([hint])}}


def _parameters(function):
    with suppress(ValueError):  # A class with a builtin's constructor has no signature.
        return [
            {"name": each.name, "kind": each.kind.name, "default": _default(each)}
            for each in inspect.signature(function).parameters.values()
        ]
    return None


def _default(parameter):
    if parameter.default is parameter.empty:
        return "optional" if parameter.kind.name.startswith("VAR_") else "required"
    is_plain = isinstance(parameter.default, bool | int | float | str | None)
    return repr(parameter.default) if is_plain else "optional"


def _set_by_constructor(owner):
    constructor = vars(owner).get("__init__")
    steps = dis.get_instructions(constructor) if inspect.isfunction(constructor) else ()
    return [step.argval for step in steps if step.opname == "STORE_ATTR"]


def _class_names(hints):
    names = set()
    for hint in hints:
        origin = typing.get_origin(hint) or hint
        if inspect.isclass(origin) and origin.__module__ not in ("typing", "types"):
            names.add(f"{origin.__module__}:{origin.__qualname__}")
        names.update(_class_names(hint if isinstance(hint, list) else typing.get_args(hint)))
    return sorted(name for name in names if ":_" not in name and name != "builtins:NoneType")


if __name__ == "__main__":
    surface = {
        "origin": agentkit.__file__,
        "commands": commands(),
        "tools": tools(),
        "python": python_names(sys.argv[1:]),
    }
    print(json.dumps(surface))
