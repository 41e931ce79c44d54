import pytest
import torch
from layers import attention, cross_entropy, layer_norm, softmax
from torch.nn import functional

sizes = pytest.mark.parametrize("width", [4, 32, 128])


@pytest.fixture
def x(width):
    return torch.randn(3, 16, width, generator=torch.Generator().manual_seed(width))


@sizes
def test_softmax(x):
    assert torch.allclose(softmax(x), x.softmax(-1), atol=1e-5)


@sizes
def test_softmax_of_large_numbers(x):
    assert softmax(1000 * x).isfinite().all()


@sizes
def test_layer_norm(x):
    assert torch.allclose(layer_norm(x), functional.layer_norm(x, x.shape[-1:]), atol=1e-4)


@sizes
def test_attention(x):
    q, k, v = x
    assert torch.allclose(attention(q, k, v), (q @ k.T / len(q.T) ** 0.5).softmax(-1) @ v, atol=1e-4)


@sizes
def test_cross_entropy(x):
    labels = torch.arange(16) % 4
    assert torch.allclose(cross_entropy(x[0], labels), functional.cross_entropy(x[0], labels), atol=1e-4)
