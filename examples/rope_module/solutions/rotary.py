import torch
from torch import nn


class Rotary(nn.Module):
    def __init__(self, dim, base=10_000.0):
        super().__init__()
        self.freqs = nn.Parameter(base ** (-torch.arange(0, dim, 2) / dim))

    def forward(self, x):
        angles = torch.arange(x.shape[-2])[:, None] * self.freqs
        even, odd = x[..., 0::2], x[..., 1::2]
        turned = even * angles.cos() - odd * angles.sin(), even * angles.sin() + odd * angles.cos()
        return torch.stack(turned, dim=-1).flatten(-2)
