even: b
half: 544
why: You get more of it
