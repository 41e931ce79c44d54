title: Counting words
seed: an example
exercises:
  count: {points: 10, forbid: [collections.Counter]}
