"""Adds an example, a trace, a repair and a group to each diagnosis of one exercise."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager

from msgspec.structs import replace

from grader.checks.attempt import Attempt
from grader.checks.outcome import Outcome
from grader.checks.search import repair
from grader.checks.search.blame import blaming_the_repaired
from grader.checks.search.evidence import gather
from grader.checks.search.example import ExampleFinder
from grader.checks.search.groups import group_id
from grader.checks.search.players import Players
from grader.checks.search.reference_calls import ReferenceCalls
from grader.checks.search.shrink import Shrinker
from grader.checks.time_sharing import slow_share
from grader.edits.source import Edit
from grader.model.result import Check, Diagnosis, Item, Repair
from grader.sandbox.importer import file_name

_MOST_DIAGNOSES = 4
_MOST_RERUNS = 4


class ItemSearch:
    def __init__(
        self,
        item: Item,
        source: str,
        attempt_with: Callable[[str], AbstractContextManager[Attempt]],
        reference: ReferenceCalls,
    ) -> None:
        """`attempt_with` gives a worker of its own to a version of the source."""
        self.item, self.original, self.attempt_with, self.reference = item, source, attempt_with, reference
        self.source = source.removesuffix("\n") + "\n"  # with the repairs so far
        self.specs = {spec.id: spec for spec in reference.plugin.checks[item.id]}
        self.passing = {check.id for check in item.checks if check.status == "passed"}

    def run(self) -> Item:
        diagnoses = []
        for index, found in enumerate(self.item.diagnoses):
            failing = [check for check in self.item.checks if check.cause == index]
            is_own = any(not check.follows for check in failing) and all(check.id in self.specs for check in failing)
            if found.can_be_searched and index < _MOST_DIAGNOSES and is_own:
                with self.attempt_with(self.original) as attempt:
                    found = self._searched(found, failing, Players(attempt))
            diagnoses.append(replace(found, searched=True))
        return replace(self.item, diagnoses=tuple(diagnoses))

    def _searched(self, found: Diagnosis, failing: list[Check], players: Players) -> Diagnosis:
        ids, unit = {check.id for check in failing}, found.function.partition(".")[0]
        asked = self.reference.of(self.item.id, unit)
        cases = asked.cases_keeping_arguments_in(ids if found.fault == "changed_argument" else ())
        evidence = gather(players, cases, ids, self.passing, may_hang=found.fault == "hang")
        is_known = asked.has_known_answers and bool(evidence.wrong)
        finder, shrinker = ExampleFinder(players, self.original), Shrinker(players, cases, evidence.good)
        outcomes = []
        if is_known:
            example = finder.smallest(evidence, shrinker)
        else:
            outcomes = self._failing_again(found, failing, players)
            example = finder.as_checked(outcomes, unit, {check.id: check.message for check in failing})
        if is_known or (evidence.wrong and not evidence.has_leeway):
            # With leeway, the reference's results on inputs of our own making may be more than the course asks.
            further = shrinker.further_cases() if is_known and not evidence.has_leeway else []
            needed = [example.case, *evidence.cases] if is_known and example.case else evidence.cases
            repaired = self._confirmed(
                repair.by_results(players, self.source, needed, further, evidence.is_strict), ids
            )
        else:
            repaired = self._confirmed(repair.by_checks(players, self.source, unit, outcomes), ids)
        group = group_id(self.item.id, found, evidence.wrong if is_known else (), failing)
        groups = (*dict.fromkeys((group, *found.groups)),)
        found = replace(found, example=example.text, trace=example.trace, repair=repaired, groups=groups)
        return blaming_the_repaired(found, self.original)

    def _failing_again(self, found: Diagnosis, failing: list[Check], players: Players) -> list[Outcome]:
        """Some of the checks, to have their calls."""
        direct = [self.specs[check.id] for check in failing if not check.follows]
        share = slow_share(players.attempt.runner.settings.limits) if found.fault == "hang" else repair.SHARE
        outcomes = players.attempt.rerun(direct[: 1 if found.fault == "hang" else _MOST_RERUNS], share)
        return [one for one in outcomes if not one.passed and one.calls]

    def _confirmed(self, suggestions: Iterator[Sequence[Edit]], failing: set[str]) -> Repair | None:
        must_pass = self.passing | failing

        def passes(source: str) -> bool:
            with self.attempt_with(source) as attempt:
                return repair.passes(attempt, [spec for spec in self.specs.values() if spec.id in must_pass])

        found = repair.first_confirmed(suggestions, file_name(self.item.id), self.original, self.source, passes)
        if found:
            self.source, self.passing = found.source, must_pass
        return found
