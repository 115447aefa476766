"""Fuzzy first-order logic over `Atoms`: planning, execution and proofs."""
