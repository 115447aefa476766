"""Calibration: fitting truth values to held-out facts."""
