"""What can go wrong in reading an answer."""


class InvalidAnswerError(Exception):
    """What was typed earns nothing however it is read. The message says what would be an answer."""


class AmbiguousError(InvalidAnswerError):
    """What was typed is not well formed but may mean the right answer, so a person must decide."""


class IncompleteMatchError(AmbiguousError):
    """There are fewer letters than prompts, and some of them may be right."""
