from torch import nn


class Rotary(nn.Module):
    """Rotary position embeddings whose frequencies are learned."""

    def __init__(self, dim, base=10_000.0):
        """Keep one parameter, `freqs`, of shape (dim / 2,). Entry i starts at base ** (-2 * i / dim)."""
        raise NotImplementedError

    def forward(self, x):
        """x has shape (..., tokens, dim). Turn pair (2i, 2i + 1) of token t anticlockwise by t * freqs[i]."""
        raise NotImplementedError
