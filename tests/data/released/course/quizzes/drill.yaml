title: Drill
questions:
  - {id: one, type: truefalse, ask: Two is even., answer: true}
  - {id: two, type: truefalse, ask: Three is even., answer: false}
  - {id: three, type: truefalse, ask: Four is even., answer: true}
