# Basics
# Type each answer after its colon. Lines like this are ignored.

# Which is even?
#   a) Three
#   b) Four
# (One letter.)
even: 

# Halve 1088.
# (A number.)
half: 

# Why double?
# (In your own words.)
why: 
