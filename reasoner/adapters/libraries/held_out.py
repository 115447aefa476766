"""PyG's ways of holding edges out. In each, `edge_index` is what the held-out edges are predicted from."""

import logging
from collections.abc import Mapping

import numpy as np

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries.edge_arrays import (
    Arrays,
    Names,
    Triple,
    add_facts,
    array_of,
    both_ways,
    column_of,
    index_of,
    refuse_split,
)
from reasoner.errors import InputError
from reasoner.graph import Split

_log = logging.getLogger(__name__)

PASSED = "edges of edge_index, which only pass messages"
INVERSES = "added inverse edges"
TARGETS = "target_edge_index"
_NAMED_SPLITS = {
    "train_edge_index": Split.TRAIN,
    "valid_edge_index": Split.VALID,
    "val_edge_index": Split.VALID,
    "test_edge_index": Split.TEST,
}


def named_splits(edges: Arrays) -> Mapping[str, Split]:
    """The attributes that each hold one split, as in `RelLinkPredDataset`."""
    return {name: split for name, split in _NAMED_SPLITS.items() if name in edges}


def labelled_index(edges: Arrays) -> str | None:
    """The attribute with the edges that `RandomLinkSplit` chose, under whatever `key` it was given."""
    stems = (
        name.removesuffix("_index") for name in edges if name.endswith("_index") and name != "edge_index"
    )
    chosen = (stem for stem in stems if stem.endswith("edge_label") or stem in edges)
    return next((f"{stem}_index" for stem in chosen if not stem.startswith("neg_")), None)


def types_beside(index: str, edges: Arrays) -> str | None:
    """The attribute with the relations of the edges in `index`."""
    stem = index.removesuffix("index")
    return next((name for name in (f"{stem}type", f"{stem}reltype") if name in edges), None)


def read_named_splits(edges: Arrays, names: Names, reading: Reading) -> None:
    refuse_split(reading)
    stated, splits = set(), named_splits(edges)
    for index, split in splits.items():
        add_facts(triples := _triples(edges, index, names), split, reading)
        stated.update(triples)
        reading.account.columns[str(split)] = index
    known = _known(edges, names, reading) if "edge_index" in edges else []
    others = [each for each in known if each not in stated]
    if Split.TRAIN in splits.values():
        reading.skipped[PASSED] += len(others)
    else:
        add_facts(others, Split.TRAIN, reading)
        reading.account.columns[str(Split.TRAIN)] = "edge_index"


def read_targets(edges: Arrays, names: Names, split: Split | None, reading: Reading) -> None:
    """ULTRA's parts, whose `edge_index` is the known graph with an inverse of each edge."""
    known, targets = _known(edges, names, reading), _triples(edges, TARGETS, names)
    split = _split_of(TARGETS, set(targets) <= set(known) and bool(targets), split)
    add_facts(known, Split.TRAIN, reading)
    stated = set(known if split == Split.TRAIN else ())
    add_facts((each for each in targets if each not in stated), split, reading)
    reading.account.columns |= {str(split): TARGETS, str(Split.TRAIN): "edge_index"}


def labelled_triples(
    edges: Arrays, index: str, names: Names, split: Split | None, reading: Reading
) -> list[Triple]:
    """The true edges that `RandomLinkSplit` chose for a part, less those that a training part has already."""
    chosen = index_of(edges, index)
    is_true = _true_edges(edges, index, chosen.shape[1], reading)
    passing = index_of(edges, "edge_index")
    is_known = set(map(tuple, chosen[:, is_true].T.tolist())) <= set(map(tuple, passing.T.tolist()))
    if _split_of(index, is_known and bool(is_true.any()), split) == Split.TRAIN and is_known:
        return []
    triples = [each for each, kept in zip(_triples(edges, index, names), is_true, strict=True) if kept]
    # With `is_undirected`, an edge is chosen once, lower end first, and passes messages both ways.
    first, second = np.array_split(passing, 2, axis=1)
    is_undirected = np.array_equal(first, second[::-1]) and (first[0] <= first[1]).all()
    return both_ways(triples) if is_undirected and names.heads is names.tails else triples


def _true_edges(
    edges: Arrays, index: str, count: int, reading: Reading
) -> np.ndarray[tuple[int], np.dtype[np.bool]]:
    stem = index.removesuffix("_index")
    if stem.startswith("pos_") and (negatives := f"neg_{index.removeprefix('pos_')}") in edges:
        reading.skipped["negative samples"] += index_of(edges, negatives).shape[1]
    if stem.startswith("pos_") or stem not in edges or not count:
        return np.ones(count, bool)
    labels = array_of(edges[stem])
    if labels.shape[:1] != (count,):
        raise InputError(f"{stem} needs one value for each of the {count} edges of {index}")
    is_true = (labels.reshape(count, -1) != 0).any(axis=1)
    if labels.max() > 1:
        _log.warning(
            "%s holds classes or ratings, which are not read. A 0 counts as a negative sample.", stem
        )
    reading.skipped["negative samples"] += int((~is_true).sum())
    return np.asarray(is_true)


def _split_of(index: str, is_known: bool, given: Split | None) -> Split:
    """Only a training part shows which it is, by having all its chosen edges in `edge_index` too."""
    if given is None and not is_known:
        advice = 'give split="train", "valid" or "test", or load the three parts as one tuple'
        raise InputError(f"{index} holds edges of a split that it does not name; {advice}")
    if is_known and given not in (None, Split.TRAIN):
        _log.warning("All of %s is in edge_index, as in a training part, but it loads as %s.", index, given)
    return given or Split.TRAIN


def _triples(edges: Arrays, index: str, names: Names) -> list[Triple]:
    types, general = types_beside(index, edges), types_beside("edge_index", edges)
    if types is None and general and not names.relation:
        kinds = np.unique(array_of(edges[general]))
        if len(kinds) != 1 or index == f"{general}_index":
            advice = "split a HeteroData instead, or mark the edges with train_mask, val_mask and test_mask"
            raise InputError(f"the edges of {index} have lost their relations ({general}); {advice}")
        edges, types = {**edges, general: kinds.repeat(index_of(edges, index).shape[1])}, general
    return names.triples(edges, index, types)


def _known(edges: Arrays, names: Names, reading: Reading) -> list[Triple]:
    """`edge_index`, less a second half that only turns the first round under new relation numbers."""
    index, types = index_of(edges, "edge_index"), types_beside("edge_index", edges)
    half = index.shape[1] // 2
    if types and half and np.array_equal(index[:, :half], index[::-1, half:]):
        kinds = column_of(edges, types, 2 * half)
        shifts = set((kinds[half:] - kinds[:half]).tolist()) if kinds.dtype.kind == "i" else set()
        if len(shifts) == 1 and min(shifts) > kinds[:half].max():
            reading.skipped[INVERSES] += half
            edges = {"edge_index": index[:, :half], types: kinds[:half]}
    return names.triples(edges, "edge_index", types)
