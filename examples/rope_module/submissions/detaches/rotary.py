import torch


class Rotary(torch.nn.Module):
    def __init__(self, dim, base=10_000.0):
        super().__init__()
        self.freqs = torch.nn.Parameter(torch.tensor([base ** (-2 * i / dim) for i in range(dim // 2)]))

    def forward(self, x):
        angles = torch.outer(torch.arange(x.size(-2), dtype=x.dtype), self.freqs.detach())
        pairs = torch.view_as_complex(x.unflatten(-1, (-1, 2)))
        return torch.view_as_real(pairs * torch.exp(1j * angles)).flatten(-2)
