"""Closures and recursive definitions: their clauses, the steps that those become, and their evaluation."""
