"""The values of expressions, and the truth of comparisons, for many bindings of variables at once."""
