"""Training a scorer: batches, one step of gradient descent, and the loop around it."""
