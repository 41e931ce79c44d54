"""Other systems' formats. `formats` lists them all; `gradebooks/`, `ci/` and `quizzes/` write them."""
