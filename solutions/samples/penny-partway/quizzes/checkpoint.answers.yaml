what_turns: b
keeps_length: d
four_pairs: a
new_vectors_score: -1.1509
same_query:
move_both:
sturdier:
long_context:
stretched_offset:
