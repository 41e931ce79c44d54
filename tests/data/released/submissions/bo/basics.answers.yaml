even: a
half: 544
why: Because
