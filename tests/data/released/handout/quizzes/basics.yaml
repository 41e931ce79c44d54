title: Basics
questions:
- type: choice
  id: even
  ask: Which is even?
  choices:
  - text: Three
  - text: Four
- type: number
  id: half
  ask: Halve 1088.
- type: written
  id: why
  ask: Why double?
  weight: 2.0
