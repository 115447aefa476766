"""Fitted fusions. One names its members, and holds until one is trained or mined again."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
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
    from reasoner.models.sentences import TextSource

_SECOND = "for_newcomers/"


class SavedFusion(NamedTuple):
    fusion: "Fusion"
    members: Mapping[str, str]
    """The name and the origin of each artifact that it joins."""
    text: "TextSource | None" = None
    """The text that it was offered, whether or not that helped."""


class _Fusions(Kind[SavedFusion]):
    noun, folder, suffix, command = "fusion", "fusions", ".safetensors", "fuse"

    def write(self, path: Path, saved: SavedFusion) -> None:
        first, second = saved.fusion, saved.fusion.for_newcomers
        record = {
            "members": list(saved.members.items()),
            **_record_of(first),
            "for_newcomers": second and _record_of(second),
            "text": saved.text and asdict(saved.text),
        }
        more = {_SECOND + name: each for name, each in second.network.weights.items()} if second else {}
        write_tensors(path, record, {**first.network.weights, **more})

    def read(self, path: Path) -> SavedFusion:
        from reasoner.models.sentences import TextSource

        with reading(path, self.command) as file:
            record, weights = file.record, file.tensors()
            fusion = _fusion_of(
                record, {name: weights[name] for name in weights if not name.startswith(_SECOND)}
            )
            if second := record.get("for_newcomers"):
                fusion = replace(fusion, for_newcomers=_fusion_of(second, file.tensors(_SECOND)))
            text = TextSource(**record["text"]) if record.get("text") else None
            return SavedFusion(fusion, dict(record["members"]), text)

    def needs(self, path: Path) -> Mapping[str, str]:
        with reading(path, self.command) as file:
            return dict(file.record["members"])

    def predictor(
        self, artifact: Artifact[SavedFusion], setting: Setting, needed: Sequence[Artifact[Any]]
    ) -> Predictor:
        from reasoner.fusion.features import FeatureSet
        from reasoner.fusion.fused import Fused
        from reasoner.fusion.members import graph_members
        from reasoner.fusion.members.text import TextMember
        from reasoner.fusion.newcomers import linkless
        from reasoner.fusion.shortlist import tensor_of

        if setting.options.needs_a_model:
            raise ReasonerError(f"{artifact.name!r} is a fusion: --normalise and --epsilon need a model")
        cores.spread(lambda each: each.contents if each else setting.graph.adjacency, [None, *needed])
        (fusion, _, text), graph = artifact.contents, setting.graph
        fusion = fusion if fusion.features.pairs else replace(fusion, features=_unrecorded_features(needed))
        members, names = cores.spread(lambda each: each.kind.member(each, setting), needed), fusion.features
        lacking = any(len(each.unknown_entities) + len(each.unknown_relations) for each in members)
        if fusion.for_newcomers and (lacking or linkless(graph).any()):
            names = names.followed_by(fusion.for_newcomers.features)
        else:  # What only that one reads then costs nothing.
            fusion = replace(fusion, for_newcomers=None)
        if text and {*names.rows, *names.pairs} & {*TextMember.row_features, *TextMember.pair_features}:
            members.append(TextMember(graph, setting.texts(text)))
        members += graph_members(graph, {*names.rows, *names.pairs})
        others = [each.name for each in members[len(needed) :] if each.name]
        fused = Fused(fusion, FeatureSet(graph, members, names), _stand_in(needed, setting, fusion, others))
        key = setting.key(
            artifact.digest, *(each.digest for each in needed), *(each.inputs() for each in members)
        )
        seen = _seen_by(
            needed,
            [
                f"text ({text.property}, by {text.encoder})" if text and each == "text" else each
                for each in others
            ],
            fusion,
        )
        return Predictor(artifact.name, tensor_of(graph, fused, built=setting.built(key)), seen, key)


def _record_of(fusion: "Fusion") -> dict[str, Any]:
    plain = "relations", "negation_scale", "facts", "share", "ceiling", "without"
    return {"features": fusion.features._asdict(), **{name: getattr(fusion, name) for name in plain}}


def _fusion_of(record: Mapping[str, Any], weights: Mapping[str, Any]) -> "Fusion":
    from reasoner.fusion.features import FeatureNames
    from reasoner.fusion.fused import Fusion
    from reasoner.fusion.stacking.network import Network

    features = FeatureNames(**record.get("features", {"rows": (), "pairs": ()}))
    fitted = record["relations"], record["facts"], record["share"], record["negation_scale"]
    return Fusion(Network(weights), features, *fitted, record.get("ceiling", 1.0), record.get("without", ()))


def _seen_by(members: Sequence[Artifact[Any]], others: Sequence[str], fusion: "Fusion") -> str:
    models = [each.contents for each in members if each.kind is MODEL]
    first = max(models, key=lambda each: each.facts > 0)
    pretrainings = (each.pretraining for each in models if each.pretraining != first.pretraining)
    learned = " and ".join(filter(None, dict.fromkeys([first.learned_from, *pretrainings])))
    joined = ", ".join([*(each.name for each in members), *others])
    without = f" without {', '.join(fusion.without)}" * bool(fusion.without)
    return f"{learned}, and joins {joined} by {fusion.facts:,} validation facts{without}"


def _stand_in(
    members: Sequence[Artifact[Any]], setting: Setting, fusion: "Fusion", others: list[str]
) -> "Estimator | None":
    """The model that knows the most names, if another knows fewer. A notice says what that one lacks."""
    models = [each for each in members if each.kind is MODEL]
    networks = [each for each in models if each.contents.kind == "ultra"]
    names = {
        each: math.inf if each in networks else len(each.contents.entities) + len(each.contents.relations)
        for each in models
    }
    least, most = min(names, key=names.__getitem__), max(names, key=names.__getitem__)
    helping = [most.name] * (most is not least) + [each.name for each in members if each.kind is RULE_SET]
    setting.notice_unknown(
        least.name, aligned(least, setting), [*helping, *others * bool(fusion.for_newcomers)]
    )
    if most is least or (most in networks and fusion.for_newcomers):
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
