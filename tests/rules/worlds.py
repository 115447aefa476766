"""Graphs with planted rules, and grounding by brute force."""

from itertools import pairwise, permutations, product
from math import prod
from random import Random

from reasoner.graph import GraphBuilder, Split
from reasoner.graph.paths import Link, context_types
from reasoner.rules.clause import chain


def planted(seed=0, people=240):
    """A person is taxed at home and a firm at its office, nine times in ten. All have both."""
    random, builder = Random(seed), GraphBuilder()
    for city in range(40):
        builder.add_fact(f"city{city}", "in", f"land{city % 20}")
        builder.add_type(f"city{city}", "Place")
        builder.add_type(f"land{city % 20}", "Place")
    for number in range(people):
        name, kind = f"e{number}", ("Person", "Firm")[number % 2]
        home, office = random.sample(range(40), 2)
        builder.add_type(name, kind)
        builder.add_fact(name, "home", f"city{home}")
        builder.add_fact(name, "office", f"city{office}")
        land = (home if kind == "Person" else office) % 20 if random.random() < 0.9 else random.randrange(20)
        builder.add_fact(name, "taxed_in", f"land{land}", 1.0, Split.TEST if number % 5 == 0 else Split.TRAIN)
    return builder.build()


def groundings(clause, graph, types=()):
    """For each pair of identifiers, the truth of every assignment under which the body holds."""
    ids, facts = graph.entities.ids, graph.facts
    truths = {(graph.types.ids[t], (ids[e],)): 1.0 for e, t in graph.typings}
    for h, r, t, confidence in zip(facts.head, facts.relation, facts.tail, facts.confidence, strict=True):
        key = graph.relations.ids[r], (ids[h], ids[t])
        truths[key] = max(truths.get(key, 0), confidence)
    kinds = dict(zip(ids, ((*types, None)[kind] for kind in context_types(graph, types)), strict=True))
    variables = sorted({t for atom in (clause.head, *clause.body) for t in atom.terms if isinstance(t, int)})
    found = {}
    for values in permutations([each for each in ids if each not in clause.constants], len(variables)):
        bound = dict(zip(variables, values, strict=True))
        pair, *terms = (tuple(bound.get(t, t) for t in atom.terms) for atom in (clause.head, *clause.body))
        truth = prod(
            truths.get((atom.predicate, ends), 0) for atom, ends in zip(clause.body, terms, strict=True)
        )
        if truth and clause.context in (None, (kinds[pair[0]], kinds[pair[1]])):
            found.setdefault(pair, []).append(truth)
    return found


def stored(graph, relation):
    facts, ids = graph.asserted().facts, graph.entities.ids
    rows = facts.relation == graph.relations.index(relation)
    return {(ids[h], ids[t]) for h, t in zip(facts.head[rows], facts.tail[rows], strict=True) if h != t}


def chains(seed, facts, steps, fans=(1, 1), whole_subjects=False, noise=0.0):
    """About so many facts, of which `r(X,Y)` follows from a chain of `steps` relations, each read either way.

    The graph is made of like groups. In each, `fans[0]` subjects lead to `fans[1]` objects, and the chain
    narrows at its first step and widens at its last. A fifth of the facts of `r` are left out, singly or by
    subject, and `noise` is the share of the graph that is random facts of two other relations.

    Returns the facts, the pairs that were left out, and the rule.
    """
    random, (subjects, objects) = Random(seed), fans
    backwards = [random.random() < 0.5 for _ in range(steps)]
    widths = [subjects, *[1] * (steps - 1), objects]
    size = sum(a * b for a, b in pairwise(widths)) + 0.8 * subjects * objects
    found, pairs = [], []
    for group in range(round(facts * (1 - noise) / size)):
        layers = [[f"e{group}.{depth}.{n}" for n in range(width)] for depth, width in enumerate(widths)]
        for step, (starts, ends) in enumerate(pairwise(layers)):
            found += [(a, f"s{step}", b)[:: -1 if backwards[step] else 1] for a, b in product(starts, ends)]
        pairs += product(layers[0], layers[-1])
    units = list(dict.fromkeys(head for head, _ in pairs)) if whole_subjects else pairs
    gone = set(random.sample(units, max(round(len(units) / 5), 1)))
    missing = {pair for pair in pairs if (pair[0] if whole_subjects else pair) in gone}
    entities = sorted({end for head, _, tail in found for end in (head, tail)})
    found += [(head, "r", tail) for head, tail in pairs if (head, tail) not in missing]
    for _ in range(round(facts * noise)):
        head, tail = random.sample(entities, 2)
        found.append((head, random.choice(["n0", "n1"]), tail))
    random.shuffle(found)
    return found, missing, chain("r", tuple(Link(f"s{step}", back) for step, back in enumerate(backwards)))


def shop(seed=0, orders=300):
    """Like Northwind. An order ships to its customer's country, and half of all orders are from one year."""
    random = Random(seed)
    facts = [(f"clerk{n}", "reports_to", f"clerk{0 if n < 6 else 4}") for n in range(1, 9)]
    facts += [(f"customer{n}", "based_in", f"land{n % 12}") for n in range(40)]
    facts += [(f"product{n}", "part_of", f"category{random.randrange(6)}") for n in range(30)]
    for number in range(orders):
        order, customer = f"order{number}", random.randrange(40)
        facts += [
            (f"clerk{random.randrange(9)}", "sold", order),
            (f"customer{customer}", "purchased", order),
            (order, "in_year", random.choice(["1996", "1997", "1997", "1998"])),
            (order, "ships_to", f"land{customer % 12 if random.random() < 0.9 else random.randrange(12)}"),
            *((order, "orders", f"product{n}") for n in random.sample(range(30), 2)),
        ]
    return facts
