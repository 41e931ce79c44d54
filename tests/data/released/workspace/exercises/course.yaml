title: Shelves
seed: top shelf
exercises:
  scale: {points: 4}
  stack: {points: 4}
quizzes:
  basics: {points: 4}
late: {deadline: 2030-01-31 23:59, timezone: UTC, percent_per_day: 10}
