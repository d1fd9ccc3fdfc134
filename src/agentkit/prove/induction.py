"""The definition itself as a rule, on what a clause's patterns have made smaller."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from agentkit.checkers.agda.mixfix import parse_type
from agentkit.checkers.trees import HIDDEN, Tree
from agentkit.prove.rules import Parameter, Rule, rule_of
from agentkit.prove.terms import heads, unify
from agentkit.prove.workshop import Workshop


def induction_hypotheses(
    own: Rule, left: str | None, context: Mapping[str, Tree], workshop: Workshop
) -> Iterator[Rule]:
    patterns = (left or "").partition(" with ")[0].partition(" rewrite ")[0].partition(" | ")[0]
    clause = parse_type(patterns, workshop.grammar, [own.name, *context])
    matched = list(_matched(own, clause.arguments if clause.head == own.name else ()))
    # Where the caller chooses what is concluded, as with an eliminator, the choice stays.
    chosen = {e.variable: pattern for e, pattern in matched if e.variable == own.conclusion.head}
    own = own.specialised(chosen)
    for parameter, pattern in matched:
        for name in sorted(heads(pattern) & context.keys() if pattern.arguments else ()):
            # A part may be a function, as the subterms of an operation are.
            part = rule_of(name, context[name])
            found = unify(parameter.type, part.conclusion, {parameter.variable: part.term})
            if found is not None:
                parameters = (*own.parameters, *part.parameters)
                yield replace(own.specialised(found), parameters=parameters, is_local=True)


def _matched(own: Rule, patterns: tuple[Tree, ...]) -> Iterator[tuple[Parameter, Tree]]:
    parameters = iter(own.parameters)
    for pattern in patterns:
        if pattern.head != HIDDEN:
            parameter = next((each for each in parameters if each.is_visible), None)
        else:
            parameter = next((e for e in parameters if pattern.binds in ("", e.label)), None)
        if parameter:
            yield parameter, pattern.arguments[0] if pattern.head == HIDDEN else pattern
