"""An examiner's other job: to search the exercises that an earlier one has graded."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from grader.checks.attempt import Attempt
from grader.checks.check_run import CheckRunner
from grader.checks.messages import JobResult
from grader.checks.reference_run import ReferenceRun
from grader.checks.search.item_search import ItemSearch
from grader.checks.search.reference_calls import ReferenceCalls
from grader.checks.student_run import StudentRun
from grader.model.result import Item


def search(student: StudentRun) -> JobResult:
    job = student.job
    right = ReferenceRun(CheckRunner(student.plugin, job.search_seed), student.setup, {}, lambda _: "")
    calls, found = ReferenceCalls(right, job.reference_calls), []
    with closing(student.proxy), closing(student.reference), closing(right):
        for item in map(student.items.__getitem__, job.wanted):
            student.list_checks(item.id)
            found.append(ItemSearch(item, job.code[item.id], partial(_attempt_with, student, item), calls).run())
    return JobResult(items=(*found,), reference_calls=calls.learned)


@contextmanager
def _attempt_with(student: StudentRun, item: Item, source: str) -> Iterator[Attempt]:
    with closing(student.new_proxy({**student.job.code, item.id: source})) as proxy:
        stand_ins = {name: student.follow_through.stand_ins(name, item.id) for name in item.followed}
        yield student.attempt(item.id, stand_ins, proxy)
