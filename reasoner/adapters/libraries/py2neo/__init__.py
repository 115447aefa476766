"""py2neo's objects, whose nodes are named as those of a database would be."""

from reasoner.adapters.libraries.py2neo.stating import read

__all__ = ["read"]
