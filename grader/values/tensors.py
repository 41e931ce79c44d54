"""PyTorch's tensors, with their views and gradients.

A tensor that was computed from others arrives tied to the leaves of its graph, and to any tensor on the way that has
crossed too, by a function that asks the sender for the gradients. So `backward` and `autograd.grad` work from either
side, and each `.grad` ends up on both.
"""

import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.autograd.graph import GradientEdge

from grader.values.compare import Comparison, wrong_kind
from grader.values.containers import StructSequence
from grader.values.describe import MOST_SHOWN, brief
from grader.values.scalars import Small
from grader.values.table import Adapter, Array, UnsendableError, add, register

_NAMES = "float64 float32 float16 bfloat16 int64 int32 int16 int8 uint8 bool complex64 complex128"
_DTYPES = {name: getattr(torch, name) for name in _NAMES.split()}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


class _FromOtherProcess(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, held: list[Any], *leaves: Any) -> Any:
        value, context.gradients = held
        context.set_materialize_grads(False)
        return value

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Any:
        if gradients[0] is None:
            return (None,) * len(context.needs_input_grad)
        found = context.gradients(gradients[0], torch.is_grad_enabled())
        if type(found) is not tuple or not all(one is None or isinstance(one, torch.Tensor) for one in found):
            raise RuntimeError("the gradients are not tensors")
        return None, *found


_asked: list[Any] = []  # the tensor of each call of `_gradients` in progress, the innermost last


def _gradients(value: Any, inputs: list[tuple[Any, Any]], gradient: Any, create_graph: bool) -> tuple[Any, ...]:
    """Nothing flows on past `inputs`: the other side carries it from there, and it would count twice."""
    ends = [edge for _, edge in inputs]

    def stop(index: int, arriving: tuple[Any, ...]) -> tuple[Any, ...] | None:
        return (*arriving[:index], None, *arriving[index + 1 :]) if _asked[-1] is value else None

    hooks = [node.register_prehook(partial(stop, index)) for node, index, *_ in ends if not hasattr(node, "variable")]
    _asked.append(value)
    try:
        return tuple(torch.autograd.grad(value, ends, gradient, True, create_graph is True, allow_unused=True))
    finally:
        _asked.pop()
        for hook in hooks:
            hook.remove()


def _refuse_stale(changed: "weakref.ref[Any]", gradients: Any) -> None:
    """The step that changed it is in the other side's graph alone, so only a gradient from there is right."""
    if not _asked or _asked[-1] is not changed():
        raise UnsendableError("was changed in place on its way to a gradient")


def _note_crossed(value: Any) -> Any:
    if value.grad_fn is not None:
        value.grad_fn.metadata["crossed", value.output_nr] = weakref.ref(value)
    return value


def _inputs(value: Any) -> list[tuple[Any, Any]]:
    """Each tensor, with the place in the graph that it had when it crossed."""
    pending, seen, inputs = [value.grad_fn], set(), []
    while pending:
        for edge in pending.pop().next_functions:
            node, index = edge
            if node is None or edge in seen:
                continue
            seen.add(edge)
            crossed = node.metadata.get(("crossed", index), type(None))()
            if hasattr(node, "variable"):
                inputs.append((node.variable, GradientEdge(node, index)))
            elif crossed is not None and not crossed._backward_hooks:
                inputs.append((crossed, GradientEdge(node, index)))
            else:
                pending.append(node)
    return inputs


@register
class Tensor(Adapter):
    name, kinds, library = "torch.Tensor", (torch.Tensor, torch.nn.Parameter), "torch"
    is_mutable = has_memory = True

    def accepts(self, value: Any) -> bool:
        is_dense = value.layout == torch.strided and not value.is_nested and not torch.nn.parameter.is_lazy(value)
        return bool(is_dense and value.is_cpu and value.dtype in _DTYPE_NAMES)

    def memory(self, value: Any) -> Array:
        if torch._C._functorch.is_functorch_wrapped_tensor(value):
            raise UnsendableError("exists only inside `torch.vmap` or `torch.func`")
        plain = value.detach().as_subclass(torch.Tensor).resolve_conj().resolve_neg()
        array: Array = (plain.view(torch.int16) if value.dtype is torch.bfloat16 else plain).numpy()
        return array

    def block(self, value: Any) -> Array:
        array: Array = torch.empty(0, dtype=torch.uint8).set_(value.untyped_storage()).numpy()
        return array

    def block_users(self, value: Any) -> tuple[int, int]:
        """PyTorch has no public count of either. One user is the storage's own Python object."""
        storage = value.untyped_storage()._cdata
        return storage, torch._C._storage_Use_Count(storage) - 1 + value._use_count() - 1

    def parts(self, value: Any) -> Sequence[Any]:
        is_leaf = value.is_leaf
        gradient = value.grad.detach() if is_leaf and value.grad is not None and self.accepts(value.grad) else None
        kind = _DTYPE_NAMES[value.dtype], isinstance(value, torch.nn.Parameter)
        return *kind, is_leaf and value.requires_grad, gradient

    def build(self, *parts: Any) -> Any:
        memory, dtype, is_parameter, requires_grad, gradient = parts
        if min(memory.strides, default=0) < 0 or not memory.flags.writeable:
            memory = memory.copy()
        value = torch.from_numpy(memory)
        if memory.base is None:  # so that it owns its memory, as a new tensor does
            value = value.clone()
        value = value.view(torch.bfloat16).detach() if dtype == "bfloat16" else value
        value = torch.nn.Parameter(value, requires_grad) if is_parameter else value.requires_grad_(requires_grad)
        value.grad = gradient
        return value

    def links(self, value: Any) -> Sequence[Any]:
        if value.grad_fn is None:
            return ()
        inputs = _inputs(value)
        _note_crossed(value)
        return partial(_gradients, value, inputs), *(tensor for tensor, _ in inputs)

    def linked(self, value: Any, *links: Any) -> Any:
        with torch.enable_grad():
            return _note_crossed(_FromOtherProcess.apply([value.detach(), links[0]], *links[1:]))

    def size(self, value: Any) -> int:
        return 500 + int(value.nbytes) // 32

    def copy(self, value: Any, copy_member: Callable[[Any], Any]) -> Any:
        if not self.accepts(value):
            return value
        with torch.inference_mode(False):
            copy = value.detach().clone().requires_grad_(value.requires_grad)
            copy.grad = value.grad.detach().clone() if value.is_leaf and value.grad is not None else None
        return copy

    def state(self, value: Any) -> Any:
        *kind, gradient = self.parts(value)
        return value.shape, kind, self.memory(value).tobytes(), gradient is None or self.memory(gradient).tobytes()

    def has_changed(self, value: Any, state: Any) -> bool:
        return bool(self.state(value) != state)

    def overwrite(self, target: Any, content: Any) -> None:
        if (target.shape, target.dtype) != (content.shape, content.dtype):
            target.data = content.detach().clone()
        elif not np.array_equal(self.memory(target), self.memory(content)):
            self.memory(target)[...] = self.memory(content)
            if target.grad_fn is not None:
                target.grad_fn.register_prehook(partial(_refuse_stale, weakref.ref(target)))
        if target.is_leaf:
            target.requires_grad_(content.requires_grad)
            target.grad = content.grad

    def kind_of(self, value: Any) -> str:
        return f"a tensor of shape {tuple(value.shape)}"

    def brief(self, value: Any, digits: int, depth: int) -> str:
        if value.ndim > 1 or value.numel() > MOST_SHOWN or not self.accepts(value):
            return f"<tensor of shape {tuple(value.shape)}>"
        return f"tensor({brief(value.tolist(), digits, depth)})"

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if not isinstance(got, torch.Tensor):
            return wrong_kind(got, want)
        if comparison.dtype and got.dtype != want.dtype:
            return f"has dtype {got.dtype}; expected {want.dtype}."
        if got.shape != want.shape:
            return f"has shape {tuple(got.shape)}; expected {tuple(want.shape)}."
        mine, theirs = (self.memory(one.float() if one.dtype is torch.bfloat16 else one) for one in (got, want))
        return comparison.by_numbers(mine, theirs)


@register
class Generator(Adapter):
    name, kinds, library = "torch.Generator", (torch.Generator,), "torch"
    is_mutable = True

    def parts(self, value: Any) -> Sequence[Any]:
        return [self.state(value)]

    def build(self, *parts: Any) -> Any:
        return torch.Generator().set_state(torch.frombuffer(bytearray(parts[0]), dtype=torch.uint8))

    def state(self, value: Any) -> Any:
        return value.get_state().numpy().tobytes()

    def has_changed(self, value: Any, state: Any) -> bool:
        return bool(self.state(value) != state)

    def overwrite(self, target: Any, content: Any) -> None:
        target.set_state(content.get_state())


class Dtype(Small):
    def accepts(self, value: Any) -> bool:
        return value in _DTYPE_NAMES


for _name, _adapter in {
    "dtype": Dtype(torch.dtype, lambda dtype: (_DTYPE_NAMES[dtype],), _DTYPES.__getitem__),
    "device": Small(torch.device, lambda device: (str(device),), torch.device),
    "Size": Small(torch.Size, tuple, lambda *lengths: torch.Size(lengths)),
}.items():
    _adapter.name, _adapter.library = f"torch.{_name}", "torch"
    add(_adapter)
add(StructSequence("torch.return_types", torch.return_types.all_return_types, "torch"))
