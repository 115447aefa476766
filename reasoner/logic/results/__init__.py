"""What users get back: answers, predictions and their proofs."""
