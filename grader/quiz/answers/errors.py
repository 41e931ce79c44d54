"""What can go wrong in reading an answer."""


class InvalidAnswerError(Exception):
    """What was typed is no answer to this question. The message says what would be."""


class AmbiguousError(InvalidAnswerError):
    """What was typed can be read in more than one way, so a person must decide."""
