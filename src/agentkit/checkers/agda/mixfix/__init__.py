"""Reads Agda expressions into trees, given the operators that they may use.

grammar = Grammar([Operator.named("_+_", "infixl", 6), Operator.named("_≡_", "infix", 4)])
parse_type("∀ m n → m + n ≡ n + m", grammar)
"""

from agentkit.checkers.agda.mixfix.expressions import parse_pattern, parse_type, read_syntax
from agentkit.checkers.agda.mixfix.grammar import Grammar, Operator
from agentkit.checkers.agda.mixfix.tokens import Unreadable

__all__ = ["Grammar", "Operator", "Unreadable", "parse_pattern", "parse_type", "read_syntax"]
