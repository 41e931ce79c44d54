format: 1
overrides:
  cy:
    stack: {score: 1, reason: Shown in office hours}
extensions:
  cy: {until: 2030-02-03 17:00, reason: Illness}
submitted:
  bo: 2030-02-01 09:30
dropped:
  scale: [test_huge]

marks:
  - quiz: basics
    question: why
    answer: You get more of it
    met:
    - Says more
    missed:
    - Is short
    comment: Fewer words would do.
