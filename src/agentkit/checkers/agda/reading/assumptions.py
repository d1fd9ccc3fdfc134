"""What a declaration or a module itself takes on trust."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from agentkit.checkers.agda.options import (
    UNSAFE_PRAGMAS,
    lacks_axiom_k,
    option_names,
    unsafe_options,
)
from agentkit.checkers.declarations import Assumption, Declaration, Reading

_ASSUMING_BUILTINS = (
    "Agda.Builtin.Reflection.declarePostulate",
    "Agda.Builtin.TrustMe.primTrustMe",
)


def with_assumptions(reading: Reading, inherited: Sequence[str]) -> Reading:
    """`inherited` are the options that the module has from its library."""
    module = reading.module
    options = [*inherited, *module.options]
    declarations = tuple(
        replace(each, assumes=found) if (found := tuple(_own(each, reading, options))) else each
        for each in module.declarations
    )
    unsafe = [Assumption(module.name, "option", each.name) for each in unsafe_options(options)]
    if module.status == "open" and not any("hole" in each.marks for each in declarations):
        unsafe.append(Assumption(module.name, "hole", "the module does not check"))
    rules = [
        token.target
        for pragma in reading.pragmas
        if pragma[0].text == "REWRITE"
        for token in pragma[1:]
        if token.target
    ]
    module = replace(
        module,
        declarations=declarations,
        assumes=tuple(unsafe),
        rewrite_rules=tuple(rules),
        rewrites="--rewriting" in option_names(options),
    )
    return replace(reading, module=module)


def _own(declaration: Declaration, reading: Reading, options: list[str]) -> Iterator[Assumption]:
    name = declaration.name
    if name in _ASSUMING_BUILTINS:
        yield Assumption(name, "primitive")
    elif declaration.kind == "postulate" and not _is_builtin(declaration.module):
        yield Assumption(name, "postulate")
    is_undefined = declaration.kind == "function" and not reading.syntax[name].clauses
    if "hole" in declaration.marks or (is_undefined and reading.module.status == "open"):
        yield Assumption(name, "hole")
    for mark in declaration.marks:
        if mark in UNSAFE_PRAGMAS and mark != "REWRITE":
            yield Assumption(name, "pragma", mark)
    erasing = "Agda.Builtin.Equality.Erase.primEraseEquality"
    if erasing in declaration.proof_uses and lacks_axiom_k(options):
        yield Assumption(erasing, "primitive", "the axiom K, which is off")


def _is_builtin(module: str) -> bool:
    """Agda's own postulates name what it implements. No library can have such a module."""
    return module.startswith(("Agda.Builtin.", "Agda.Primitive"))
