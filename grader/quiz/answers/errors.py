"""What can go wrong in reading an answer."""


class InvalidAnswerError(Exception):
    """What was typed is no answer to this question. The message says what would be."""


class AmbiguousError(InvalidAnswerError):
    """What was typed can be read in more than one way, so a person must decide."""


class IncompleteMatchError(AmbiguousError):
    """There are fewer letters than prompts, and some of them may be right."""
