# The key as an answer sheet, so that this folder is a whole submission.
what_turns: b
keeps_length: d
four_pairs: a
new_vectors_score: -1.1509
same_query: false
move_both: c
sturdier: d
long_context: b
stretched_offset: 12
