"""The counts behind a rule's support and confidences."""

from typing import NamedTuple


class Measures(NamedTuple):
    """Counts of distinct pairs, within the rule's context if it has one."""

    support: int = 0
    """Pairs for which the body and the head hold."""
    body_pairs: int = 0
    """Pairs for which the body holds."""
    pca_pairs: int = 0
    """Body pairs whose subject has some fact of the head's relation."""
    head_facts: int = 0
    """Pairs for which the head's relation holds."""
    groundings: int = 0
    """Paths that match the body."""
    exact: bool = True
    """False for estimates: those from a sample of subjects, and those that a file only implies."""
