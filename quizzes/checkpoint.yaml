title: Checkpoint
questions:
  - id: what_turns
    type: choice
    topic: What RoPE rotates
    weight: 2
    ask: What does RoPE rotate?
    choices:
      - text: The token embeddings, once, before the first layer
        why: Changing the input once is how sinusoidal encoding works. Look at what `rope_attention` turns.
      - text: The queries and the keys, in every layer
        right: true
      - text: The queries, keys and values, in every layer
        why: Look at what `rope_attention` does with each of its three inputs.
      - text: The scores, just before the softmax
        why: A score is one number, and a rotation needs a plane. It is ALiBi that works on the scores.
    explain: >-
      Q and K are turned pair by pair, after their projections and before their dot product, in every layer. The
      embedding and V are left alone.

  - id: keeps_length
    type: choice
    topic: What RoPE rotates
    ask: What happens to a vector's length when RoPE moves it to position 1,000?
    choices:
      - {text: It shrinks, why: "That would fade distant tokens. Try `np.linalg.norm` on what `rope_apply` returns."}
      - {text: It grows, why: "Try `np.linalg.norm` on what `rope_apply` returns."}
      - {text: It swings up and down, why: "Single entries swing like sines. Work out the length of a whole pair."}
      - {text: It stays the same, right: true}
    explain: Each pair is turned in its own plane, and turning keeps length.

  - id: four_pairs
    type: choice
    topic: Relative distance
    weight: 2
    ask: >-
      In exercise 1 you scored one query and one key at the positions (3, 1), (7, 5), (20, 18) and (2, 0). What do
      the four scores show?
    choices:
      - text: They are equal, because only the offset counts
        right: true
      - text: They shrink as the two positions get larger
        why: Run `scores_by_offset` on these four pairs and compare the numbers.
      - text: They are close, but drift as the angles build up
        why: Print the four scores to ten places and look for the drift.
      - text: They all equal the plain dot product
        why: Compare them with the score at (0, 0), where nothing is turned.
    explain: All four have $m - n = 2$, and $R(m)^\top R(n) = R(n - m)$ leaves nothing else of the positions.

  - id: new_vectors_score
    type: number
    topic: Relative distance
    ask: >-
      After `np.random.seed(11)`, draw `q` and then `k` with `np.random.randn(4)`. With the standard frequencies, what
      is the score of `q` at position 20 and `k` at position 18? Give four decimal places.
    answer: -1.1509
    tolerance: 0.0005
    explain: With these vectors every pair of positions at offset 2 scores -1.1509, and offset -2 gives -0.0666.

  - id: same_query
    type: truefalse
    topic: Rotated vectors
    ask: >-
      Wherever the offset to the key is the same, a query rotated to position 3 is the same vector as that query rotated
      to position 20.
    answer: false
    explain: The two queries point in different directions. The keys have turned just as far, so the scores agree.

  - id: move_both
    type: choice
    topic: Rotated vectors
    weight: 2
    ask: A query and a key both move 17 positions later. What changes?
    choices:
      - text: Neither the rotated vectors nor the score
        why: Try `vectors_differ` at two positions that are 17 apart.
      - text: Both rotated vectors, and the score with them
        why: Work out the offset before and after the move.
      - text: Both rotated vectors, but not the score
        right: true
      - text: The rotated key, but not the rotated query
        why: Queries and keys go through the same function, each with its own position.
    explain: Each pair of both vectors turns by the same extra angle, so the angle between them is as it was.

  - id: sturdier
    type: choice
    topic: Three schemes
    weight: 3
    ask: >-
      Sinusoidal encoding has a relative property too: one fixed matrix takes `PE[pos]` to `PE[pos + k]`. Why is RoPE's
      guarantee sturdier?
    choices:
      - text: RoPE learns its frequencies, where the sinusoidal ones are fixed
        why: Compare `rope_freqs` with the frequencies in `sinusoidal_encoding`. Is either one trained?
      - text: The sinusoidal shift is only approximate for large `k`
        why: Try `sinusoidal_shift` with a large `k` and measure its error.
      - text: RoPE's vectors hold no trace of absolute position
        why: Exercise 2 compares one vector at two positions.
      - text: It is built into each layer's score, not left to survive from the input
        right: true
    explain: >-
      The sinusoidal vector is added once and then mixed with content by learned weights, which need not keep its
      property. RoPE turns Q and K just before each dot product, so its property holds whatever the weights are.

  - id: long_context
    type: choice
    topic: Long context
    weight: 2
    ask: Why does RoPE lend itself to longer contexts?
    choices:
      - text: Since only offsets count, a model works unchanged past its training length
        why: A longer sequence has longer offsets. Did training ever show those to the model?
      - text: The offset property holds at any position, and survives rescaled frequencies
        right: true
      - text: Distant tokens always score near zero, so that extra length adds nothing to attend to
        why: Look at the far corners of a `score_grid`.
      - text: Rotation makes the cost of attention linear in the length
        why: Count the scores that `rope_attention` works out for N tokens.
    explain: >-
      Offset 2 scores the same at position 100,000 as at position 2, for any frequencies. That makes stretching the
      context simple. It does not make it automatic: offsets never seen in training still break plain RoPE.

  - id: stretched_offset
    type: number
    topic: Long context
    ask: >-
      Position interpolation stretches a model's context by a factor of 8. A query at position 50,000 now meets a key at
      position 49,904. Before the stretch, at what offset did those two vectors get the same score?
    answer: 12
    explain: >-
      Every frequency is divided by 8, so the offset of 96 turns each pair as far as an offset of 12 did. How large the
      two positions are makes no difference.
