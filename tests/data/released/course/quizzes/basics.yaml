title: Basics
questions:
  - {id: even, type: choice, ask: "Which is even?", choices: [{text: Three, why: One is left over.}, {text: Four, right: true}]}
  - {id: half, type: number, vary: {n: {from: 2, to: 900}}, ask: "Halve << 2 * n >>.", answer: n}
  - {id: why, type: written, weight: 2, ask: "Why double?", answer: To have more., rubric: [Says more, Is short]}
