"""Fusing a formula that takes each example by itself into one loop forwards, and one backwards.

In torch, each operation of a formula is a pass over the whole batch, and the gradient takes twice as many.
Here the same code is run once on `symbols`, and `writing` makes loops of what it did.
"""
