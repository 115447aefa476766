import pytest
import torch
from torch_geometric import seed_everything
from torch_geometric.data import Data, HeteroData
from torch_geometric.datasets import RelLinkPredDataset
from torch_geometric.transforms import RandomLinkSplit, ToUndirected

from reasoner import InputError
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import read_graph, read_inputs
from tests.contents import facts_of

SPLITS = "train", "valid", "test"
PAIRS = [(at, (at + step) % 10) for at in range(10) for step in (1, 3)]
EDGES = torch.tensor(PAIRS).T
READS = "user", "reads", "book"


@pytest.fixture(autouse=True)
def _seeded():
    seed_everything(0)


def stated(*sources, **options):
    return {(*fact[:3], fact[4]) for fact in facts_of(read_graph(*sources, **options))}


def pairs_by_split(parts):
    """The same whether the parts are loaded together or one by one."""
    facts = stated(parts)
    assert facts == set().union(*(stated(part, split=name) for part, name in zip(parts, SPLITS, strict=True)))
    return [{(int(h), int(t)) for h, _, t, split in facts if split == name} for name in SPLITS]


@pytest.mark.parametrize(
    "options",
    [{}, {"split_labels": True}, {"disjoint_train_ratio": 0.5}, {"neg_sampling_ratio": 0}, {"key": "y"}],
    ids=str,
)
def test_random_link_split_puts_each_edge_in_its_own_split(options):
    parts = RandomLinkSplit(0.2, 0.1, **options)(Data(edge_index=EDGES, num_nodes=10))
    train, valid, test = pairs_by_split(parts)
    assert (len(train), len(valid), len(test)) == (14, 4, 2)
    assert train | valid | test == set(PAIRS)
    assert train | valid == set(map(tuple, parts[2].edge_index.T.tolist()))


def test_an_undirected_edge_is_held_out_both_ways():
    data = ToUndirected()(Data(edge_index=EDGES, num_nodes=10))
    splits = pairs_by_split(RandomLinkSplit(0.2, 0.1, is_undirected=True, disjoint_train_ratio=0.5)(data))
    assert list(map(len, splits)) == [28, 8, 4]
    assert all(each == {pair[::-1] for pair in each} for each in splits)


@pytest.mark.parametrize("reverse", [("book", "rev_reads", "user"), None], ids=["named", "forgotten"])
def test_reverse_edges_never_give_held_out_edges_away(reverse):
    data = HeteroData(user={"num_nodes": 10}, book={"num_nodes": 10})
    data[READS].edge_index = EDGES
    data["book", "cites", "book"].edge_index = torch.tensor([[0], [0]])
    facts = stated(RandomLinkSplit(0.2, 0.1, edge_types=READS, rev_edge_types=reverse)(ToUndirected()(data)))
    train = {(h, t) for h, r, t, split in facts if (r, split) == ("reads", "train")}
    assert {(t, h) for h, r, t, _ in facts if r == "rev_reads"} == train
    assert sorted(fact[1::2] for fact in facts if fact[3] != "train") == [
        *[("reads", "test")] * 2,
        *[("reads", "valid")] * 4,
    ]
    assert ("book/0", "cites", "book/0", "train") in facts


def test_a_part_must_say_which_it_is_unless_it_shows_it(caplog):
    train, _, test = RandomLinkSplit()(Data(edge_index=EDGES, num_nodes=10))
    assert {fact[3] for fact in stated(train)} == {"train"}
    with pytest.raises(InputError, match="edge_label_index holds edges of a split that it does not name"):
        read_graph(test)
    read_graph(train, split="test")
    assert "as in a training part" in caplog.text


def test_held_out_edges_that_lost_their_relations_are_refused():
    one, two = (Data(edge_index=EDGES, edge_type=5 + torch.arange(20) % n, num_nodes=10) for n in (1, 2))
    assert {fact[1] for fact in stated(RandomLinkSplit()(one))} == {"5"}
    with pytest.raises(InputError, match="lost their relations"):
        read_graph(RandomLinkSplit()(two))


@pytest.fixture
def dataset(tmp_path):
    (raw := tmp_path / "FB15k-237" / "raw").mkdir(parents=True)
    names = {"entities.dict": "0 a\n1 b\n2 c\n", "relations.dict": "0 r\n1 s\n"}
    splits = {"train.txt": "a r b\nb s c\n", "valid.txt": "a s c\n", "test.txt": "c r a\n"}
    for name, text in (names | splits).items():
        (raw / name).write_text(text.replace(" ", "\t"))
    return RelLinkPredDataset(str(tmp_path), "FB15k-237")


KNOWN = {("0", "0", "1", "train"), ("1", "1", "2", "train")}
VALID, TEST = ("0", "1", "2", "valid"), ("2", "0", "0", "test")


def test_rel_link_pred_dataset_keeps_its_splits_and_loses_its_inverse_edges(dataset):
    assert stated(dataset) == stated(dataset[0]) == {*KNOWN, VALID, TEST}
    assert read_inputs([dataset], ReadOptions()).skipped == {"added inverse edges": 2}
    with pytest.raises(InputError, match="names its own splits"):
        read_graph(dataset, split="test")


def test_ultras_targets_are_the_split_and_its_graph_is_known(dataset):
    data = dataset[0]
    parts = [
        Data(
            edge_index=data.edge_index,
            edge_type=data.edge_type,
            target_edge_index=data[f"{name}_edge_index"],
            target_edge_type=data[f"{name}_edge_type"],
        )
        for name in SPLITS
    ]
    assert stated(parts) == {*KNOWN, VALID, TEST}
    assert (stated(parts[0]), stated(parts[2], split="test")) == (KNOWN, {*KNOWN, TEST})
    with pytest.raises(InputError, match="target_edge_index holds edges of a split"):
        read_graph(parts[2])
    parts[2].edge_index = data.edge_index.flip(0)
    with pytest.raises(InputError, match="numbered apart"):
        read_graph(parts)


def test_masks_of_edges_are_splits_even_without_relations():
    data = Data(edge_index=EDGES[:, :2], num_nodes=10, test_mask=torch.tensor([False, True]))
    assert stated(data, relation="r") == {("0", "r", "1", "train"), ("0", "r", "3", "test")}
