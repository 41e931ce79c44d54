"""Tensors, gradients and modules."""

import pytest

from tests.oracle import Oracle

pytest.importorskip("torch")

WORK = """
import torch
from torch import nn

def square(x): return x * x
def same(x): return x.clone()
def rows(x): return x.view(2, -1)
def doubled(x): return 2 * x
def clip_(x): return x.clamp_(0, 1)
def noise(): return torch.randn(2)
class Cube(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x**3
    @staticmethod
    def backward(context, gradient): return 3 * context.saved_tensors[0] ** 2 * gradient
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(2, 1)
        self.register_buffer("scale", torch.tensor(2.0))
    def forward(self, x): return self.layer(x) * self.scale
def step(model, optimiser, x):
    optimiser.zero_grad()
    loss = model(x).pow(2).mean()
    loss.backward()
    optimiser.step()
    return loss.item()
def predict(model, x):
    with torch.no_grad(): return model(x)
def drawn(generator): return torch.rand(1, generator=generator).item()
def train():
    model = Net()
    optimiser = torch.optim.SGD(model.parameters(), 0.01)
    return [step(model, optimiser, torch.ones(1, 2)) for _ in range(3)]
"""

CHECKS = """
import pytest, torch
from torch import nn
import work

def test_values(): torch.testing.assert_close(work.square(torch.tensor([2.0, 3.0])), torch.tensor([4.0, 9.0]))
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.int8, torch.bool, torch.complex64], ids=str)
def test_dtype(dtype):
    for x in (torch.ones(2, 3, dtype=dtype), torch.ones((), dtype=dtype), torch.ones(0, dtype=dtype)):
        assert work.same(x).dtype == dtype and torch.equal(work.same(x), x)
def test_backward():
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    work.square(work.square(x) + 1).sum().backward()
    assert x.grad.tolist() == [8, 40]
def test_gradcheck():
    x = torch.tensor([0.5, -2.0], dtype=torch.double, requires_grad=True)
    assert torch.autograd.gradcheck(work.Cube.apply, (x,))
def test_second_derivative():
    x = torch.tensor(3.0, requires_grad=True)
    [slope] = torch.autograd.grad(work.square(x), x, create_graph=True)
    assert torch.autograd.grad(slope, x)[0] == 2
def test_no_grad():
    with torch.no_grad(): assert not work.Net()(torch.ones(2)).requires_grad
def test_view():
    x = torch.zeros(4)
    work.rows(x)[1, 0] = 5
    assert x[2] == 5 and work.rows(x).data_ptr() == x.data_ptr()
def test_argument_is_left_alone():
    work.doubled(x := torch.ones(2))
    assert x.tolist() == [1, 1]
def test_in_place(): assert work.clip_(x := torch.tensor([-1.0, 2.0])) is x and x.tolist() == [0, 1]
def test_seed():
    torch.manual_seed(1)
    assert torch.equal(work.noise(), torch.randn(2, generator=torch.Generator().manual_seed(1)))
def test_module():
    net = work.Net()
    assert isinstance(net, nn.Module) and issubclass(work.Net, nn.Module) and isinstance(net.layer, nn.Linear)
    assert [(name, *one.shape) for name, one in net.named_parameters()] == [("layer.weight", 1, 2), ("layer.bias", 1)]
def test_load_state():
    net = work.Net()
    net.load_state_dict({"layer.weight": torch.ones(1, 2), "layer.bias": torch.zeros(1), "scale": torch.tensor(3.0)})
    assert net(torch.tensor([1.0, 2.0])).item() == 9 and net.state_dict()["scale"] == 3
def test_weights_set_in_place():
    net = work.Net()
    with torch.no_grad(): net.layer.weight.copy_(torch.ones(1, 2))
    net.layer.bias.data.fill_(1)
    assert net(torch.ones(2)).item() == 6
def test_weights_set_through_the_state():
    net = work.Net()
    for value in net.state_dict().values(): value.zero_()
    assert net(torch.ones(2)).item() == 0
def test_gradients_of_parameters():
    net = work.Net()
    net(torch.tensor([1.0, 2.0])).backward()
    assert net.layer.weight.grad.tolist() == [[2, 4]]
def test_optimiser_of_the_check():
    net, x = work.Net(), torch.ones(1, 2)
    optimiser = torch.optim.SGD(net.parameters(), 0.02)
    for _ in range(40):
        optimiser.zero_grad()
        net(x).pow(2).mean().backward()
        optimiser.step()
    assert abs(net(x).item()) < 1e-4
def test_model_of_the_check():
    model = nn.Linear(1, 1, bias=False)
    nn.init.ones_(model.weight)
    optimiser = torch.optim.SGD(model.parameters(), 0.25)
    assert [work.step(model, optimiser, torch.ones(1)) for _ in range(2)] == [1, 0.25] and model.weight.item() == 0.25
def test_no_gradients_in_a_model_of_the_check(): assert not work.predict(nn.Linear(1, 1), torch.ones(1)).requires_grad
def test_generator():
    mine, theirs = torch.Generator().manual_seed(1), torch.Generator().manual_seed(1)
    assert [work.drawn(theirs) for _ in "12"] == [torch.rand(1, generator=mine).item() for _ in "12"]
def test_training(): assert (losses := work.train())[2] < losses[0]
"""

VARIANTS = {
    "modes": ("no_grad(): return model", "enable_grad(): return model", "generator=generator", "generator=None"),
    "style": ("x * x", "x.pow(2)", "x.view(2, -1)", "x.reshape(2, 2)", "2 * x\n", "x.clone().mul_(2)\n"),
    "gradients": ("x * x", "x * x.detach()", "return 3 *", "return 2 *", "self.layer(x) *", "self.layer(x).detach() *"),
    "memory": ("x.view(2, -1)", "x.clone().view(2, -1)", "2 * x\n", "x.mul_(2)\n", "clamp_(", "clamp("),
    "module": ("Linear(2, 1)", "Linear(2, 1, bias=False)", "    optimiser.zero_grad()\n", "", "x.clone()", "x.float()"),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    with Oracle(tmp_path_factory.mktemp("torch"), WORK, CHECKS, VARIANTS, packages=["torch"]) as opened:
        yield opened


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_verdicts_are_those_of_plain_pytest(oracle, name):
    oracle.assert_agrees(name)
