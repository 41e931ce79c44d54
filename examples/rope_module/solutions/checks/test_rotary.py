import pytest
import torch
from rotary import Rotary

from grader import expect

CLOSE = {"rtol": 1e-4, "atol": 1e-4}


@pytest.fixture
def x(rng):
    return torch.tensor(rng.normal(size=(2, 5, 8)), dtype=torch.float32, requires_grad=True)


def test_state(reference):
    """It is a module whose one parameter holds the frequencies"""
    module = Rotary(8, base=500.0)
    assert isinstance(module, torch.nn.Module)
    expect(dict(module.state_dict()), dict(reference.Rotary(8, base=500.0).state_dict()), **CLOSE)


def test_forward(reference, x):
    """It turns each pair by its position times its frequency"""
    expect(Rotary(8)(x), reference.Rotary(8)(x), **CLOSE)


def test_loaded(reference, x):
    """It uses frequencies that are loaded into it"""
    module, right = Rotary(8), reference.Rotary(8, base=3.0)
    module.load_state_dict(right.state_dict())
    expect(module(x), right(x), **CLOSE)


def test_input_gradient(x):
    """Gradients reach the input. A turn keeps lengths, so that of the squared length is 2x"""
    Rotary(8)(x).square().sum().backward()
    expect(x.grad, 2 * x.detach(), "The gradient of x", **CLOSE)


def test_frequency_gradient(reference, x):
    """Gradients reach the frequencies"""
    modules = Rotary(8), reference.Rotary(8)
    for module in modules:
        module(x).sum().backward()
    expect(modules[0].freqs.grad, modules[1].freqs.grad, "The gradient of freqs", **CLOSE)
