"""One typed answer to one question: `mark` gives its credit, and the rest read each kind of answer."""
