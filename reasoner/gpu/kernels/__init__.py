"""Compiled loops for the CPU. Each stands beside the plain torch formula that defines it."""
