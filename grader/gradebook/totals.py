"""How a term's assignments add up: weights, dropping the lowest, and work that is excused or missing."""

from collections.abc import Mapping, Sequence
from math import fsum
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from grader.files import yaml_records, yaml_tree
from grader.gradebook.students import Assignment, Grade, TermStudent
from grader.model.course import Points
from grader.model.errors import UserError


class PlannedGroup(Struct, frozen=True, kw_only=True):
    of: tuple[str, ...]
    weight: Points
    drop_lowest: Annotated[int, Meta(ge=0)] = 0


class TermPlan(Struct, frozen=True, kw_only=True):
    """The file given as --plan."""

    groups: dict[str, PlannedGroup] = {}
    missing: Literal["blank", "zero"] = "blank"
    excused: dict[str, tuple[str, ...]] = {}  # by student
    canvas_titles: dict[str, str] = {}  # by assignment, where Canvas's title is not the course's


class WeightedGroup(NamedTuple):
    weight: float
    parts: dict[Assignment, float]  # each one's weight within the group
    drop_lowest: int


class Total(NamedTuple):
    points: float | None  # None while any of it is undecided
    dropped: tuple[Assignment, ...] = ()


def read_plan(path: Path | None) -> TermPlan:
    return yaml_records.convert(yaml_tree.read(path), TermPlan, path) if path else TermPlan()


def named(name: str, assignments: Sequence[Assignment]) -> Assignment:
    found = [one for one in assignments if name.rstrip("/\\") in one.names]
    if len(found) != 1:
        known = [*dict.fromkeys(name for one in assignments for name in one.names)]
        raise UserError(f"'{name}' is not one of the assignments given. {yaml_records.suggestion(name, known)}")
    return found[0]


def weighted_groups(
    assignments: Sequence[Assignment], plan: TermPlan, weights: Mapping[str, float], drop_lowest: int
) -> list[WeightedGroup]:
    """Without weights, and within a plan's group, an assignment weighs its points."""
    if plan.groups and (weights or drop_lowest):
        raise UserError("The plan has groups, which give the weights and drops. Leave out --weight and --drop-lowest.")
    if plan.groups:
        listed = [named(name, assignments) for group in plan.groups.values() for name in group.of]
        parts = (
            {one: one.points for one in (named(name, assignments) for name in group.of)}
            for group in plan.groups.values()
        )
        groups = [
            WeightedGroup(group.weight, own, group.drop_lowest)
            for group, own in zip(plan.groups.values(), parts, strict=True)
        ]
    else:
        listed = [named(name, assignments) for name in weights] or [*assignments]
        own = dict(zip(listed, weights.values(), strict=True)) if weights else {one: one.points for one in listed}
        groups = [WeightedGroup(fsum(own.values()), own, drop_lowest)]
    for assignment in assignments:
        if (count := listed.count(assignment)) != 1:
            raise UserError(
                f"{assignment.names[0]} has {'more than one' if count else 'no'} weight. Give it one, even of 0."
            )
    for group in groups:
        if any(weight and not one.points for one, weight in group.parts.items()):
            raise UserError("An assignment with no points cannot have a weight. Give it 0.")
        if group.weight and group.drop_lowest >= sum(map(bool, group.parts.values())):
            raise UserError(f"Dropping the lowest {group.drop_lowest} leaves nothing to count. Drop fewer.")
    return groups


def excuse(students: Sequence[TermStudent], assignments: Sequence[Assignment], plan: TermPlan) -> None:
    by_id = {key: student for student in students for key in (*student.ids, student.email) if key}
    for id, names in plan.excused.items():
        if id not in by_id:
            raise UserError(f"'{id}' under `excused` is no student of this term. Correct it or remove it.")
        by_id[id].grades |= {named(name, assignments): Grade("excused") for name in names}


def total_of(student: TermStudent, groups: Sequence[WeightedGroup], missing_is_zero: bool) -> Total:
    """Out of the sum of the weights. What is dropped or excused gives its weight to the rest."""
    earned, weights, dropped = [], [], []
    for group in groups:
        parts = {
            one: weight for one, weight in group.parts.items() if weight and student.grades[one].standing != "excused"
        }
        if not (group.weight and parts):
            continue
        standings = {student.grades[one].standing for one in parts}
        if "pending" in standings or ("missing" in standings and not missing_is_zero):
            return Total(None)
        shares = {one: student.grades[one].score / one.points for one in parts}
        share, kept = _best(shares, parts, max(1, len(parts) - group.drop_lowest))
        earned.append(share * group.weight)
        weights.append(group.weight)
        dropped += [one for one in parts if one not in kept]
    if not weights:
        return Total(None)
    return Total(round(fsum(earned) * fsum(group.weight for group in groups) / fsum(weights), 6), (*dropped,))


def _best(
    shares: dict[Assignment, float], weights: dict[Assignment, float], count: int
) -> tuple[float, list[Assignment]]:
    """The `count` that give the highest weighted mean. With unequal weights, they need not be the highest shares.

    Each round keeps those that add most above the last round's mean (Dinkelbach's method).
    """
    mean = -1.0
    while True:
        kept = sorted(shares, key=lambda one: weights[one] * (mean - shares[one]))[:count]
        better = fsum(shares[one] * weights[one] for one in kept) / fsum(weights[one] for one in kept)
        if better <= mean + 1e-12:
            return better, kept
        mean = better
