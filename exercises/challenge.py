"""The independent challenge: the evidence.

A colleague claims that because RoPE's scores depend only on relative distance, absolute position cannot matter
to a RoPE model at all. Build two pieces of evidence here, then give your verdict in challenge.md.

Many answers are right. The checks do the rotating and attending themselves, and judge only whether what you
return has the stated properties. Both functions must work for every even d, from 2 up.

Check your work with `grader check challenge`. A handout's public checks see only its form, so there try it with your
own `score` and `rope_attention` too.
"""


def same_score_different_vectors(d: int) -> tuple:
    """Return (q, k, (m1, n1), (m2, n2)): two vectors of shape (d,), and two pairs of positions.

    Positions may be any real numbers. Under the standard frequencies, 10000 ** (-2i / d):

    - the score of q at m1 and k at n1 equals the score of q at m2 and k at n2, to 1e-7;
    - each of the two scores is larger than 1e-6 in size;
    - q rotated to m1 and q rotated to m2 are not `np.allclose`.

    For example, q = k = (1, 0) with positions (4, 3) and (4, 5) meets the first two demands, since both scores are
    cos(1) = 0.5403. It fails the third.
    """
    raise NotImplementedError


def position_probe(n_positions: int, d: int) -> tuple:
    """Return (Q, K, V), each of shape (N, d), from which attention reads off position. N is from 4 to 32.

    - In each of Q, K and V, all the rows after the first are identical. The first row is yours to choose.
    - Column 0 of the output of causal RoPE attention (exercise 4's rope_attention, with its default base) rises
      from every row to the next by more than 1e-12, or else falls from every row to the next by more than that.

    For example, at N = 4 a column 0 of (0.1, 0.2, 0.4, 0.5) would do, and (0.1, 0.2, 0.2, 0.5) would not.
    The later tokens are all the same, so ask what else differs between them.
    """
    raise NotImplementedError
