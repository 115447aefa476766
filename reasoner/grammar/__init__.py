"""The query language: its grammar, its tree, and the way from text to tree and back."""

from reasoner.grammar.parser import parse
from reasoner.grammar.printing import quote, unparse
from reasoner.grammar.resolution import resolve

__all__ = ["parse", "quote", "resolve", "unparse"]
