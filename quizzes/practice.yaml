title: Practice bank
questions:
  # Rotating a pair
  - id: order_blind
    type: choice
    topic: Rotating a pair
    ask: Attention has no mask and no position encoding. You shuffle its input tokens. What happens to the outputs?
    choices:
      - {text: They change in ways that depend on the new neighbours, why: "No term in the score knows who is next to whom."}
      - {text: They stay in their old order, why: "Row $m$ of the output belongs to whichever token is in row $m$."}
      - {text: They are shuffled alike, right: true}
      - {text: They all become the same vector, why: "Different queries still weigh the values differently."}
    explain: Each token gets the output that it had before, wherever it stands. That is what order-blind means.

  - id: quarter_turn
    type: number
    topic: Rotating a pair
    vary: {x: {from: 1, to: 4}, y: {from: 5, to: 9}}
    ask: The pair (<< x >>, << y >>) is turned counter-clockwise by $\pi/2$. What is its first entry now?
    answer: -y
    explain: A quarter turn takes $(x, y)$ to $(-y, x)$. Getting << y >> means that you turned clockwise.

  - id: turned_entry
    type: number
    topic: Rotating a pair
    vary: {x: {from: 2, to: 5}, y: {from: 1, to: 3}, angle: [0.3, 0.5, 1, 1.2]}
    ask: What is the second entry of `rotate_pair([<< x >>, << y >>], << angle >>)`, to two decimal places?
    answer: x * sin(angle) + y * cos(angle)
    tolerance: 0.01
    explain: The turned pair is $(x \cos\theta - y \sin\theta, x \sin\theta + y \cos\theta)$, with $\theta$ in radians.

  - id: length_after
    type: number
    topic: Rotating a pair
    vary: {size: {from: 1, to: 6}, x: 3 * size, y: 4 * size, position: {from: 7, to: 900}}
    ask: RoPE moves the vector (<< x >>, 0, 0, << y >>) to position << position >>. How long is it then?
    answer: sqrt(x * x + y * y)
    explain: Turning keeps the length of each pair, and so of the whole vector. The position makes no difference.

  - id: partner_adjacent
    type: number
    topic: Rotating a pair
    vary: {column: {from: 4, to: 29}}
    ask: With adjacent pairs and d = 64, which column turns together with column << column >>? Columns count from 0.
    answer: column + 1 if column % 2 == 0 else column - 1
    explain: Pair $i$ is columns $2i$ and $2i + 1$, so an even column goes with the next and an odd one with the one before.

  # The frequency ladder
  - id: frequency
    type: number
    topic: The frequency ladder
    vary: {d: [8, 16, 32], i: [1, 2, 3]}
    ask: With d = << d >> and base 10,000, what is the frequency of pair << i >>? Pairs count from 0. Be within 1%.
    answer: 10000 ** (-2 * i / d)
    tolerance: 1%
    explain: It is $10000^{-2i/d}$, and here the exponent is << -2 * i / d >>.

  - id: angle
    type: number
    topic: The frequency ladder
    vary: {i: [1, 2, 3], position: {from: 20, to: 900, step: 20}}
    ask: With d = 8 and base 10,000, through how many radians is pair << i >> turned at position << position >>? Pairs count from 0.
    answer: position * 10000 ** (-2 * i / 8)
    tolerance: 0.1%
    explain: At d = 8 the frequencies are 1, 0.1, 0.01 and 0.001, and the angle is position times frequency.

  - id: wavelength
    type: number
    topic: The frequency ladder
    vary: {frequency: [0.5, 0.25, 0.1, 0.05, 0.02, 0.01]}
    ask: A pair has frequency << frequency >>. How many positions does it take to make one whole turn? Be within 1%.
    answer: 2 * pi / frequency
    tolerance: 1%
    explain: A whole turn is $2\pi$ radians, so the wavelength is $2\pi$ over the frequency.

  - id: raise_base
    type: choice
    topic: The frequency ladder
    ask: The base goes up from 10,000 to 500,000. What happens to the frequencies?
    choices:
      - {text: "All but the first fall, and the slowest by the largest factor", right: true}
      - {text: All of them fall by the same factor, why: "That is position interpolation. The base has a different exponent in each pair."}
      - {text: "All but the first rise, and the slowest by the largest factor", why: "The exponent is negative."}
      - {text: "The fast ones fall, and the slowest stays just where it was", why: "Which pair has the exponent 0?"}
    explain: Pair $i$ has $base^{-2i/d}$. Pair 0 is 1 for any base, and the effect grows with $i$.

  - id: why_a_ladder
    type: choice
    topic: The frequency ladder
    ask: Why not give every pair the frequency 1?
    choices:
      - {text: The score would stop depending on the offset alone, why: "The offset property holds for any frequencies."}
      - {text: The vectors would grow longer with position, why: "Every rotation keeps length."}
      - {text: Neighbouring positions could not be told apart, why: "One radian a step separates neighbours very well."}
      - {text: Offsets that are a whole number of turns apart would look alike, right: true}
    explain: Offsets 0 and 44 are almost exactly seven turns apart. Slow pairs tell such offsets apart, as an hour hand does.

  # Relative distance
  - id: identity
    type: choice
    topic: Relative distance
    ask: $R(a)$ turns a pair by the angle $a$. What is $R(a)^\top R(b)$?
    choices:
      - {text: "$R(a + b)$", why: "That is $R(a) R(b)$. What does transposing a rotation do?"}
      - {text: "$R(b - a)$", right: true}
      - {text: "$R(a - b)$", why: "Check which of the two is transposed."}
      - {text: "$R(a \\cdot b)$", why: "When rotations are composed, their angles add."}
    explain: The transpose undoes a rotation, so $R(a)^\top = R(-a)$, and then the angles add.

  - id: same_score
    type: number
    topic: Relative distance
    vary: {m: {from: 10, to: 19}, n: {from: 1, to: 8}, moved: {from: 100, to: 900, step: 50}}
    ask: >-
      A query at position << m >> is scored against a key at position << n >>. The query moves to position << moved >>.
      Where must the key go for the score to stay the same, whatever the two vectors are?
    answer: moved - (m - n)
    explain: Keep the signed offset at << m - n >>.

  - id: signed
    type: truefalse
    topic: Relative distance
    ask: For any query and key, the score at positions (3, 1) equals the score at positions (1, 3).
    answer: false
    explain: The offset is signed. In the worked example, offset 2 scores -1.2283 and offset -2 scores -2.4973.

  - id: offset_zero
    type: number
    topic: Relative distance
    vary: {a: {from: 1, to: 5}, b: {from: 2, to: 6}, position: {from: 3, to: 99}}
    ask: q = (<< a >>, 2, 0, 1) and k = (3, << b >>, 4, -1) are both at position << position >>. What is their dot product after RoPE?
    answer: 3 * a + 2 * b - 1
    explain: At offset 0 the two rotations cancel, which leaves the plain dot product.

  - id: toeplitz
    type: short
    topic: Relative distance
    ask: For one query and one key, the grid of scores is constant along each diagonal. What is such a matrix called?
    answer: [Toeplitz, Toeplitz matrix, Töplitz, Töplitz matrix, diagonal-constant, diagonal-constant matrix]
    wrong: [diagonal, diagonal matrix, symmetric, symmetric matrix, Hankel, Hankel matrix, identity, identity matrix]
    explain: Entry $[m, n]$ depends on $m - n$ alone, and each diagonal is one value of $m - n$.

  - id: invariant_encoders
    type: multi
    topic: Relative distance
    ask: Each of these is applied to both queries and keys. Under which do scores still depend on the offset alone?
    choices:
      - {text: Turning clockwise, right: true}
      - {text: Turning by the square of the position, why: "$m^2 - n^2$ is not a function of $m - n$."}
      - {text: Pairing column $i$ with column $i + d/2$, right: true}
      - {text: Adding a sinusoidal vector, why: "The cross terms between content and position depend on where each one is."}
      - {text: Not turning at all, right: true}
    explain: So offset invariance alone does not show that an implementation is the RoPE that you meant.

  # Rotated vectors
  - id: when_equal
    type: multi
    topic: Rotated vectors
    ask: One vector is rotated to two positions. Which of these make the two results equal?
    choices:
      - {text: Both positions are very large, why: "The pairs never stop turning."}
      - {text: The vector is all zeros, right: true}
      - {text: The positions differ only in sign, why: "Then the pairs turn in opposite directions."}
      - {text: Every non-zero pair makes whole turns between them, right: true}
    explain: Otherwise some pair points another way, and the vectors differ.

  - id: first_repeat
    type: number
    topic: Rotated vectors
    vary: {i: [0, 1, 2]}
    ask: >-
      With d = 8 and base 10,000, a vector is zero except in pair << i >>. At what position above 0, fractions allowed,
      does it first look as it did at position 0? Pairs count from 0. Be within 1%.
    answer: 2 * pi * 10 ** i
    tolerance: 1%
    explain: Only that pair matters, so it is that pair's wavelength, $2\pi$ over << 10 ** -i >>.

  - id: shift_everything
    type: choice
    topic: Rotated vectors
    ask: You add 1,000 to every position in a three-layer RoPE transformer, keeping its mask. What happens to its output?
    choices:
      - {text: "It changes, because the feed-forward layers see position", why: "They see attention's output, which is made of weights and unrotated values."}
      - {text: "It changes, because the normalisation layers see position", why: "The rotated Q and K go into the scores and nowhere else."}
      - {text: "It stays the same, apart from rounding error", right: true}
      - {text: It changes only for the first token, why: "The first token still sees just itself, at offset 0."}
    explain: Position enters only through the scores, and every offset is as it was.

  - id: position_shows
    type: choice
    topic: Rotated vectors
    ask: A causal RoPE model can tell how far a token is from the start of the sequence. How?
    choices:
      - {text: The mask limits the offsets it sees, right: true}
      - {text: The rotated query is passed on to the next layer, why: "The query is used for scores and then dropped."}
      - {text: Queries get shorter as the position grows, why: "Rotation keeps length."}
      - {text: The values carry the angle of their position, why: "V is never rotated."}
    explain: The token at position $m$ sees the offsets 0 to $m$, and the first token at offset $m$ exactly.

  # Attention
  - id: attention_steps
    type: order
    topic: Attention
    ask: Put the steps of causal RoPE attention in order.
    choices:
      - Take the softmax of each row
      - Rotate the queries and keys
      - Average the values with the weights
      - Project the input to Q, K and V
      - Take scaled dot products and mask the future
    answer: [d, b, e, a, c]
    explain: Rotation comes after the projections, so that nothing learned stands between it and the dot product.

  - id: score_scale
    type: number
    topic: Attention
    vary: {d: [16, 64, 256], dv: [9, 25, 36]}
    ask: Q and K have << d >> columns and V has << dv >>. What are the scores divided by before the softmax?
    answer: sqrt(d)
    explain: By $\sqrt{d}$, where $d$ is the width of Q and K. The width of V plays no part.

  - id: visible_keys
    type: number
    topic: Attention
    vary: {length: {from: 12, to: 20}, row: {from: 2, to: 9}}
    ask: In causal attention over << length >> tokens, how many keys can the query in row << row >> attend to? Rows count from 0.
    answer: row + 1
    explain: It sees rows 0 to << row >>, which includes itself.

  - id: stable_softmax
    type: choice
    topic: Attention
    ask: Your softmax gives `nan` when scores are in the thousands. Which fix leaves the weights mathematically unchanged?
    choices:
      - {text: Clip every score to at most 700, why: "Then 1,000 and 2,000 get the same weight."}
      - {text: Divide each row by its largest score, why: "That changes the gaps between scores, and so the weights."}
      - {text: Add a small constant to the sum in the denominator, why: "The overflow has already happened, in `exp`."}
      - {text: Subtract each row's largest score from all of its scores, right: true}
    explain: Softmax depends only on the differences within a row, and after the subtraction no exponent is above 0.

  - id: mask_value
    type: choice
    topic: Attention
    ask: What should the score of a future token be set to before the softmax?
    choices:
      - {text: Zero, why: "$e^0 = 1$, which is a sizeable weight."}
      - {text: Minus infinity, right: true}
      - {text: The smallest score in its row, why: "It would get as much weight as a token that is allowed."}
      - {text: Minus one, why: "$e^{-1}$ is about 0.37."}
    explain: Its exponential is exactly 0, and the remaining weights still add up to 1.

  # Long context
  - id: what_breaks
    type: choice
    topic: Long context
    ask: A plain RoPE model is run far past its training length and fails. What is the main cause?
    choices:
      - {text: The fast pairs wrap round too many times, why: "They made many whole turns in training, so no angle is new to them."}
      - {text: The offset property stops holding at large positions, why: "It holds at any position."}
      - {text: The slow pairs reach angles that were never seen in training, right: true}
      - {text: The position table runs out of rows, why: "RoPE has no learned table. It computes its angles."}
    explain: A pair whose wavelength is longer than the training length has only ever shown part of its circle.

  - id: interpolated_position
    type: number
    topic: Long context
    vary: {scale: [2, 4, 8, 16], position: {from: 4096, to: 8192, step: 512}}
    ask: Under position interpolation with scale << scale >>, position << position >> gets the angles that which position had before?
    answer: position / scale
    explain: Every frequency is divided by the scale, which is the same as dividing every position by it.

  - id: ntk_base
    type: number
    topic: Long context
    vary: {d: [4, 6, 8], scale: [2, 4, 8]}
    ask: NTK-aware scaling with scale << scale >> and d = << d >> multiplies the base by what factor? Be within 1%.
    answer: scale ** (d / (d - 2))
    tolerance: 1%
    explain: The factor is $scale^{d/(d-2)}$, chosen so that the slowest pair is slowed by exactly the scale.

  - id: ntk_ends
    type: choice
    topic: Long context
    ask: What does NTK-aware scaling by 8 do to the two ends of the frequency ladder?
    choices:
      - {text: "It keeps the fastest, and divides the slowest by 8", right: true}
      - {text: It divides both of them by 8, why: "That is position interpolation."}
      - {text: "It divides the fastest by 8, and leaves the slowest", why: "The fastest has the exponent 0, so no base can change it."}
      - {text: "It keeps the fastest, and multiplies the slowest by 8", why: "A longer context needs slower turning."}
    explain: So neighbours stay as easy to tell apart as before, while the slow pairs stay within angles that were seen.

  - id: interpolation_keeps
    type: truefalse
    topic: Long context
    ask: After position interpolation, two pairs of positions with the same offset still get the same score.
    answer: true
    explain: Only the frequencies change, and the offset property holds for any frequencies.

  - id: free_extrapolation
    type: truefalse
    topic: Long context
    ask: Because its scores depend only on offsets, a RoPE model works as well beyond its training length as within it.
    answer: false
    explain: A longer sequence has offsets that training never showed. The property makes rescaling simple, no more.

  # Three schemes
  - id: where_schemes_act
    type: match
    topic: Three schemes
    ask: Match each scheme with what it does.
    prompts: [Sinusoidal encoding, ALiBi, RoPE]
    choices: [Turns the queries and keys, Turns the values, Adds a vector to the input, Adds a bias to the scores]
    answer: [c, d, a]
    explain: Sinusoidal encoding acts once, at the input. The other two act inside every attention layer.

  - id: sinusoidal_entry
    type: number
    topic: Three schemes
    vary: {position: [3, 5, 8, 10, 12], column: [2, 3]}
    ask: With d = 8 and base 10,000, what is `PE[<< position >>, << column >>]` in the sinusoidal encoding, to two decimal places?
    answer: sin(position / 10) if column == 2 else cos(position / 10)
    tolerance: 0.01
    explain: Columns 2 and 3 are pair 1, with frequency 0.1. The even column holds the sine and the odd one the cosine.

  - id: alibi_bias
    type: number
    topic: Three schemes
    vary: {head: [1, 2, 3], m: [18, 26, 34, 42], n: [2, 10]}
    ask: >-
      ALiBi has 8 heads, numbered from 1. What does head << head >> add to the score of a query at position << m >> and
      a key at position << n >>?
    answer: -(m - n) * 2 ** -head
    explain: Head $h$ of $H$ has the slope $2^{-8h/H}$, here << 2 ** -head >>. The bias is minus the slope times the distance.

  - id: alibi_content
    type: choice
    topic: Three schemes
    ask: Both ALiBi and RoPE make a score depend on the offset. How do they differ?
    choices:
      - {text: "ALiBi acts once at the input, and RoPE in every layer", why: "Both act in every layer."}
      - {text: "ALiBi's slopes are learned, and RoPE's frequencies are fixed", why: "ALiBi's slopes come from a formula."}
      - {text: "RoPE always lowers a score with distance, and ALiBi need not", why: "A pair's share of a RoPE score swings like a cosine."}
      - {text: "ALiBi's effect is the same for any query and key, and RoPE's is not", right: true}
    explain: ALiBi subtracts a fixed penalty. Under RoPE, a query and a key can be set to score highest at some offset.

  # Real models
  - id: partner_half
    type: number
    topic: Real models
    vary: {d: [32, 64, 128], column: {from: 1, to: 15}}
    ask: In the half-split layout with d = << d >>, which column turns together with column << column >>? Columns count from 0.
    answer: column + d / 2
    explain: Column $i$ goes with column $i + d/2$.

  - id: mixed_layouts
    type: choice
    topic: Real models
    ask: Weights trained with adjacent pairs are run, unchanged, through code that pairs by halves. What happens?
    choices:
      - {text: It stops with a shape error, why: "Both layouts take and give the same shapes."}
      - {text: "Scores are wrong, but still offset-invariant", right: true}
      - {text: "Nothing changes, since the two layouts are equivalent", why: "They are, but only once the columns of Q and K are reordered."}
      - {text: "Scores are wrong, and start to depend on absolute position", why: "Any fixed pairing is still a set of plane rotations."}
    explain: That is why the mistake is easy to miss. Reorder the columns of Q and K, and the scores agree again.

  - id: float32_angles
    type: choice
    topic: Real models
    ask: Near position 100,000, a float32 RoPE is off by about 0.01. What should be done in float64 to cure that?
    choices:
      - {text: The softmax, why: "The error is there before any score is taken."}
      - {text: The final multiplication by the vector, why: "Numbers near 1 are held to about 1e-7. Which numbers here are large?"}
      - {text: "The angles, and their sines and cosines", right: true}
      - {text: The dot product of the rotated query and key, why: "The rotated vectors are already wrong."}
    explain: Near 100,000, neighbouring float32 numbers are 0.008 apart, and an error in an angle is an error in the result.

  - id: llama3_bands
    type: match
    topic: Real models
    ask: Llama 3.1 sorts pairs by the turns that they make in 8,192 positions. What does it do to each one's frequency?
    prompts: [Half a turn, Two turns, Fifty turns]
    choices: [Keeps it, Divides it by 8, Multiplies it by 8, Divides it by between 1 and 8]
    answer: [b, d, a]
    explain: Above 4 turns a frequency is kept, below 1 it is divided by 8, and in between the two are blended.

  - id: decode_position
    type: number
    topic: Real models
    vary: {cached: {from: 5, to: 60}}
    ask: The cache holds << cached >> keys. To which position does `decode_step` rotate the new query and key?
    answer: cached
    explain: The cached tokens are at positions 0 to << cached - 1 >>, so the new one comes next.

  - id: cache_contents
    type: choice
    topic: Real models
    ask: Keys are cached already rotated. What must be done to the old ones when a new token arrives?
    choices:
      - {text: They are used as they are, right: true}
      - {text: Each is turned one position further, why: "An old token's position does not change."}
      - {text: Each is turned to its own position, why: "That was done before it was cached. Twice would double its angles."}
      - {text: They are turned back to position 0, why: "Then the score would depend on the query's absolute position."}
    explain: The new query carries its own position, and the dot product works out each offset.

  - id: explain_offset
    type: written
    topic: Relative distance
    ask: In a sentence or two, why does a RoPE score depend on the two positions only through their difference?
    rubric:
      - Each pair of the query and of the key is turned by an angle proportional to its position.
      - A dot product depends only on the lengths and on the angle between, so the shared part of the turn cancels.
    answer: >-
      In each pair's plane the query is turned by m times the frequency and the key by n times it. A dot product depends
      only on the two lengths and the angle between them, and that angle has changed by (m - n) times the frequency.
