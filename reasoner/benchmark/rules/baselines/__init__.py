"""The systems that the MMD-NSL paper compares itself with, on the miner's own folds and groundings."""
