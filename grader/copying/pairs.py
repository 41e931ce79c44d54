"""Which students' code for one exercise is alike in ways that are rare in their class.

Code is reduced to features: each statement alone, within the blocks around it, and beside the statements whose
values it uses. None depends on a name, or on the order of functions or of statements that are independent.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import combinations
from math import isqrt, log, sqrt
from typing import NamedTuple

from grader.copying.statements import Statement, statements_in

# The least (evidence, share) for which a pair is listed: most of a program, or a long part of one. Evidence is a
# weighted count of rare features, of which a statement has about four.
THRESHOLDS = ((12, 0.7), (48, 0.4))
SHORT = 20  # features. Code with no more is never listed
LONG = 45  # features. Code with as many is listed if it is the very same, however usual each statement is
MOST_SHARING = 20  # a feature that more students have is the class's, and this bound keeps the work linear


class AlikeCode(NamedTuple):
    first: str
    second: str
    share: float  # of what is rare in the smaller of the two
    features: frozenset[int]  # those that made it so


def features_by_statement(source: str) -> list[tuple[Statement, list[int]]]:
    found = []
    blocks: list[Statement] = []
    givers: dict[str, tuple[str, int]] = {}  # by name: the shape that last gave it a value, and its number there
    for statement in statements_in(source):
        while blocks and blocks[-1].depth >= statement.depth:
            blocks.pop()
        shape, names = statement.shape, statement.names
        if shape in ("def", "class"):
            givers = {}
        else:
            around = [
                (block.shape, *[block.names.index(n) if n in block.names else -1 for n in names])
                for block in blocks[-2:]
            ]
            sources = [givers.get(name) for name in names]
            features = [hash(shape), hash((shape, *around[-1:])), hash((shape, *around, *sources))]
            features += [hash((shape, number, given)) for number, given in enumerate(sources) if given]
            found.append((statement, features))
            givers.update((name, (shape, number)) for number, name in enumerate(names[: statement.assigned]))
        blocks.append(statement)
    return found


@lru_cache(maxsize=256)
def features_of(source: str) -> frozenset[int]:
    return frozenset(feature for _, features in features_by_statement(source) for feature in features)


def alike_pairs(features: Mapping[str, Collection[int]]) -> list[AlikeCode]:
    """`features` is by student, without those of the code that was handed out."""
    holders: dict[int, list[str]] = defaultdict(list)
    wholes: dict[frozenset[int], list[str]] = defaultdict(list)
    for student in sorted(features):
        for feature in features[student]:
            holders[feature].append(student)
        if len(features[student]) >= LONG:
            wholes[frozenset(features[student])].append(student)
    most = max(2, min(isqrt(len(features)), MOST_SHARING))
    rare = {feature: students for feature, students in holders.items() if len(students) <= most}
    groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for feature, students in rare.items():
        groups[(*students,)].append(feature)
    own: dict[str, float] = defaultdict(float)
    shared: dict[tuple[str, str], float] = defaultdict(float)
    for group, common in sorted(groups.items()):
        weight = len(common) / sqrt(max(1, len(group) - 1))  # the more who have it, the likelier that it is natural
        for student in group:
            own[student] += weight
        for pair in combinations(group, 2):
            shared[pair] += weight
    trust = min(1.0, log(len(features) + 3, 100))  # in a small class, even the natural is rare
    pairs = {
        pair: AlikeCode(*pair, 1.0, whole)
        for whole, students in wholes.items()
        for pair in combinations(students if len(students) <= most else (), 2)
    }
    for (first, second), evidence in shared.items():
        share = evidence / min(own[first], own[second])
        if (first, second) in pairs or min(len(features[first]), len(features[second])) <= SHORT:
            continue
        if any(evidence * trust >= least and share >= least_share for least, least_share in THRESHOLDS):
            both = frozenset(feature for feature in {*features[first]} & {*features[second]} if feature in rare)
            pairs[first, second] = AlikeCode(first, second, round(share, 2), both)
    return [pairs[pair] for pair in sorted(pairs)]
