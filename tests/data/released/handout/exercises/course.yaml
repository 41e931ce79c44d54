title: Shelves
exercises:
  scale:
    points: 4.0
  stack:
    points: 4.0
quizzes:
  basics:
    points: 4.0
late:
  deadline: 2030-01-31 23:59
  percent_per_day: 10.0
  timezone: UTC
handout: true
