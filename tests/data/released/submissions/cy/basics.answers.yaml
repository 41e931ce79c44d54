even: b
half: 1,234
