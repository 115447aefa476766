"""Fitted fusions. One names its members, and holds until one is trained or mined again."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from reasoner.errors import ReasonerError
from reasoner.runtime import cores
from reasoner.workspace.artifacts.base import Artifact, Kind
from reasoner.workspace.artifacts.model import MODEL, aligned
from reasoner.workspace.artifacts.rule_set import RULE_SET
from reasoner.workspace.artifacts.tensor_files import reading, write_tensors
from reasoner.workspace.predictors import Predictor, Setting

if TYPE_CHECKING:
    from reasoner.fusion.features import FeatureNames
    from reasoner.fusion.fused import Fusion
    from reasoner.gpu.tensor import Estimator


class SavedFusion(NamedTuple):
    fusion: "Fusion"
    members: Mapping[str, str]
    """The name and the origin of each artifact that it joins."""


class _Fusions(Kind[SavedFusion]):
    noun, folder, suffix, command = "fusion", "fusions", ".safetensors", "fuse"

    def write(self, path: Path, saved: SavedFusion) -> None:
        fusion = saved.fusion
        record = {
            "members": list(saved.members.items()),
            "features": fusion.features._asdict(),
            "relations": fusion.relations,
            "negation_scale": fusion.negation_scale,
            "facts": fusion.facts,
            "share": fusion.share,
            "ceiling": fusion.ceiling,
            "without": fusion.without,
        }
        write_tensors(path, record, fusion.network.weights)

    def read(self, path: Path) -> SavedFusion:
        from reasoner.fusion.features import FeatureNames
        from reasoner.fusion.fused import Fusion
        from reasoner.fusion.stacking.network import Network

        with reading(path, self.command) as file:
            record, network = file.record, Network(file.tensors())
            features = FeatureNames(**record.get("features", {"rows": (), "pairs": ()}))
            fitted = record["relations"], record["facts"], record["share"], record["negation_scale"]
            later = record.get("ceiling", 1.0), record.get("without", ())
            return SavedFusion(Fusion(network, features, *fitted, *later), dict(record["members"]))

    def needs(self, path: Path) -> Mapping[str, str]:
        with reading(path, self.command) as file:
            return dict(file.record["members"])

    def predictor(
        self, artifact: Artifact[SavedFusion], setting: Setting, needed: Sequence[Artifact[Any]]
    ) -> Predictor:
        from reasoner.fusion.features import FeatureSet
        from reasoner.fusion.fused import Fused
        from reasoner.fusion.members import graph_members
        from reasoner.fusion.shortlist import tensor_of

        if setting.options.needs_a_model:
            raise ReasonerError(f"{artifact.name!r} is a fusion: --normalise and --epsilon need a model")
        cores.spread(lambda each: each.contents if each else setting.graph.adjacency, [None, *needed])
        fusion, graph, model = artifact.contents.fusion, setting.graph, needed[0].contents
        names = fusion.features if fusion.features.pairs else _unrecorded_features(needed)
        members = cores.spread(lambda each: each.kind.member(each, setting), needed)
        features = FeatureSet(graph, members + graph_members(graph, {*names.rows, *names.pairs}), names)
        fused = Fused(fusion, features, _stand_in(needed, setting))
        joined = ", ".join(each.name for each in needed)
        key = setting.key(artifact.digest, *(each.digest for each in needed))
        seen = f"{model.learned_from}, and joins {joined} by {fusion.facts:,} validation facts"
        seen += f" without {', '.join(fusion.without)}" * bool(fusion.without)
        return Predictor(artifact.name, tensor_of(graph, fused, built=setting.built(key)), seen, key)


def _stand_in(members: Sequence[Artifact[Any]], setting: Setting) -> "Estimator | None":
    """The model that knows the most names, if another knows fewer. A notice says what that one lacks."""
    names = {
        each: len(each.contents.entities) + len(each.contents.relations)
        for each in members
        if each.kind is MODEL
    }
    least, most = min(names, key=names.__getitem__), max(names, key=names.__getitem__)
    others = [most.name] * (most is not least) + [each.name for each in members if each.kind is RULE_SET]
    setting.notice_unknown(least.name, aligned(least, setting), others)
    if most is least:
        return None
    return setting.estimator(
        most.name, aligned(most, setting), most.contents.normalisation, most.contents.scaling
    )


def _unrecorded_features(members: Sequence[Artifact[Any]]) -> "FeatureNames":
    """The columns of a fusion whose file has no names. This is format 1, and so never changes."""
    from reasoner.fusion.features import FeatureNames

    models, rules = ([each for each in members if each.kind is kind] for kind in (MODEL, RULE_SET))
    profile = "affinity", "has_relation", "relation_degree", "degree"
    rows = [f"{each.name}.{name}" for each in models for name in ("log_total", "stored_gain")]
    rows += [f"{each.name}.{name}" for each in rules for name in ("log_total_with_stored", "log_total")]
    pairs = [f"{each.name}.log_softmax" for each in models] + [f"{each.name}.log_truth" for each in rules]
    pairs += [f"{each.name}.reverse_score" for each in models if each.contents.kind in ("sphere", "complex")]
    return FeatureNames(
        [*rows, *(f"head_{name}" for name in profile)],
        [*pairs, "linked", "self_loop", *(f"tail_{name}" for name in profile)],
    )


FUSION = _Fusions()
