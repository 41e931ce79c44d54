"""Tensors, gradients and modules."""

import pytest

from tests.oracle import Oracle, edited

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
def slope(f, x):
    x = x.requires_grad_().clone()
    return torch.autograd.grad(f(x).sum(), x)[0]
def layers(x): return (hidden := x * 3), hidden * hidden
def tripled(x): return 3.0 * x
def best(x): return x.max(0)
def start(seed): torch.manual_seed(seed)
def each(f, x): return torch.stack([f(row) for row in x])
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
def test_gradient_of_a_computed_tensor():
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    (h := x * 2).retain_grad()
    assert torch.autograd.grad(work.square(h).sum(), h)[0].tolist() == [4, 8]
    h.grad = None
    (work.square(h) + work.doubled(x) + work.square(h + x)).sum().backward()
    assert (h.grad.tolist(), x.grad.tolist()) == ([10, 20], [28, 54])
def test_gradient_through_a_callback(): assert work.slope(lambda t: t * t, torch.ones(1)) == 2
def test_gradient_between_results():
    hidden, out = work.layers(x := torch.ones(1, requires_grad=True))
    assert [one.item() for one in torch.autograd.grad(out, [hidden, x])] == [6, 18]
def test_many_steps():
    h = x = torch.ones(1, requires_grad=True)
    for _ in range(30): h = work.same(h * 0.5 + x * 0.5)
    assert torch.autograd.grad(h, x)[0] == 1
def test_result_changed_in_place():
    loss = work.same(x := torch.ones(1, requires_grad=True))
    loss *= 3
    work.square(x)
    assert torch.autograd.grad(loss, x)[0] == 3
def test_argument_changed_in_place():
    x = torch.ones(1, requires_grad=True)
    assert torch.autograd.grad(work.tripled(x + 1), x)[0] == 3
def test_named_results():
    found = work.best(torch.tensor([1.0, 3.0]))
    assert (found.values, found.indices, type(found)) == (3, 1, torch.return_types.max)
def test_their_seed():
    work.start(3)
    assert torch.initial_seed() == 3 and torch.rand(1) == torch.rand(1, generator=torch.Generator().manual_seed(3))
def test_one_stream():
    torch.manual_seed(1)
    assert not torch.equal(work.noise(), torch.randn(2))
def test_each(): assert work.each(lambda row: row.sum(), torch.ones(2, 2)).tolist() == [2, 2]
def test_version():
    work.square(x := torch.ones(1))
    assert x._version == 0
def test_training(): assert (losses := work.train())[2] < losses[0]
"""

VARIANTS = {
    "modes": ("no_grad(): return model", "enable_grad(): return model", "generator=generator", "generator=None"),
    "style in place": ("return x * x", "return (x if x.is_leaf else x.mul_(1)) * x"),
    "seed": ("torch.manual_seed(seed)", "pass", "x.max(0)", "x.min(0)", "hidden * hidden", "x * x * 9"),
    "style": ("return x * x", "return x.pow(2)", "x.view(2, -1)", "x.reshape(2, 2)", "2 * x\n", "x.clone().mul_(2)\n"),
    "gradients": (
        "return x * x",
        "return x * x.detach()",
        "return 3 *",
        "return 2 *",
        "self.layer(x) *",
        "self.layer(x).detach() *",
    ),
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


@pytest.mark.parametrize(
    ("old", "new", "check", "cause"),
    [
        ("3.0 * x", "x.mul_(3)", "test_argument_changed_in_place", "changed in place"),
        ("torch.stack([f(row) for row in x])", "torch.vmap(f)(x)", "test_each", "`torch.vmap`"),
        ("return x * x", "return x * (x if x.requires_grad else x.mul_(1))", "test_version", "`_version`"),
    ],
)
def test_what_cannot_cross_is_an_error_that_names_it(oracle, old, new, check, cause):
    oracle.works["other"] = edited(WORK, old, new)
    [found] = [one for one in oracle.item("other").checks if one.id == check]
    assert (found.status, cause in found.message) == ("error", True)
