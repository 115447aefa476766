"""Compiled loops for the CPU and for CUDA. Each stands beside the plain torch formula that defines it."""
