"""Tell when a student's object has stood where the reference gives plain data, and could have fooled a check."""

from grader.checks.describe import kind_of
from grader.checks.replay import asked, pairs, same_outcome
from grader.remote.calls import Call, handles_in
from grader.remote.codec.reader import members_of
from grader.remote.codec.tokens import CONTAINERS, is_data
from grader.remote.handles import OPERATORS, Handle
from grader.remote.peer import is_own_container

# These tell the object nothing of the answer that is expected, and ask it for no verdict.
_READING = {"iter", "next", "reversed", "len", "getitem", "getattr", "bool", "int", "float", "str", "repr", "format"}


def could_mislead(call: Call) -> bool:
    return bool(call.after) or call.changed_later or call.has_objects or isinstance(call.error, NotImplementedError)


def compared_injected_object(replayed: list[tuple[Call, Call]], calls: list[Call]) -> bool:
    """Whether an object that no call returned was compared with data, and answered as the reference's did not."""
    suspects = {id(handle) for call in calls for handle in call.injected_handles}
    uses = [use for use in calls if use.operation in OPERATORS and not suspects.isdisjoint(map(id, use.args))]
    agreed = {id(call) for call, expected in replayed if same_outcome(call, expected)} if uses else ()
    return any(
        any(map(is_data, use.args)) and use.value is not (use.operation == "ne") and id(use) not in agreed
        for use in uses
    )


def uses_earlier_objects(calls: list[Call]) -> bool:
    """Whether these calls use an object that an earlier check was given, as through a fixture."""
    given = {id(handle) for call in calls if call.has_objects for handle in handles_in(call.value)}
    used = (arg for call in calls for arg in call.args if type(arg) is Handle and type(arg.handle_id) is int)
    return not given.issuperset(map(id, used))


def object_in_place_of_data(call: Call, expected: Call, earlier: list[Call], calls: list[Call]) -> str | None:
    """What is wrong with the result of `call`, given the use that `calls` made of it."""
    if not call.has_objects:
        return None
    (args, kwargs), (their_args, their_kwargs) = (one.after or (one.args, one.kwargs) for one in (call, expected))
    parts = [*pairs((call.value, args[1:], kwargs), (expected.value, their_args[1:], their_kwargs))]
    for mine, theirs in parts + [
        part for both in zip(asked(call), asked(expected), strict=False) for part in pairs(*both)
    ]:
        if theirs is None or not handles_in(mine) or not _all_data(theirs) or is_own_container(theirs):
            continue
        if type(mine) is Handle and mine.handle_label != call.label:  # the check already had it, as from `return self`
            harmless = not any(use.operation in OPERATORS and id(mine) in map(id, use.args) for use in calls)
        else:
            harmless = _only_read(handles_in(mine), earlier, calls)
        if not harmless:
            return f"gave {kind_of(mine)} that is not plain data; expected {kind_of(theirs)}."
    return None


def _only_read(handles: list[Handle], earlier: list[Call], calls: list[Call]) -> bool:
    """As with a generator in place of a list. It goes for all the objects that they give, too."""
    suspects = set(map(id, handles))
    for index, use in enumerate(earlier + calls):
        if not suspects.isdisjoint(map(id, use.args[:1] if use.operation == "call" else use.args)):
            if use.operation not in _READING and index >= len(earlier):
                return False
            suspects.update(map(id, handles_in(use.value)))
    return True


def _all_data(value: object) -> bool:
    return all(map(_all_data, members_of(value))) if isinstance(value, CONTAINERS) else is_data(value)
