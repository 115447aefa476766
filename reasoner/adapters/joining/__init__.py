"""Fitting what a load has read to the graph that is stored, and warning where the two do not fit."""
