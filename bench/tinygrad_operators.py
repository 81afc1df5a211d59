"""Usage: tinygrad_operators.py DEVICE

Does what an operator suite does: many of tinygrad's operators, each once on small tensors and with
its gradient. Prints one number for each. tinygrad's own suite is not in its package."""

import math
import sys
from collections.abc import Callable

from tinygrad import Context, Tensor

UNARY = """abs acos asinh atan celu cos cosh elu erf exp exp2 gelu hardswish hardtanh leaky_relu log
    log2 log_softmax logsigmoid mish quick_gelu reciprocal relu6 rsqrt selu sigmoid silu sin softmax
    softplus softsign sqrt square tan tanh tril triu layernorm"""
REDUCTIONS = "sum mean max min prod std var logsumexp cumsum"
BINARY = "add sub mul div pow maximum minimum"

Operator = Callable[[Tensor, Tensor], Tensor]

MATRICES: list[Operator] = [
    lambda x, y: x @ y.T,
    lambda x, y: x.T @ y,
    lambda x, y: x[:32, :32] @ y[:32, :32],
    lambda x, y: x.cat(y, dim=1).flip(0),
    lambda x, y: x.pad((1, 2, 3, 4))[::2, 1::3],
    lambda x, y: (x > y).where(x, y * 2),
    lambda x, y: x[y.argmax(0) % 8],
    lambda x, y: x.binary_crossentropy(y),
    lambda x, y: x.scaled_dot_product_attention(y, y),
]
IMAGES: list[Operator] = [
    lambda x, y: x.conv2d(y[:, :, :3, :3]),
    lambda x, y: x.conv2d(y[:, :, :3, :3], stride=2, padding=1),
    lambda x, y: x.conv_transpose2d(y[:, :, :2, :2]),
    lambda x, y: x.max_pool2d(),
    lambda x, y: x.avg_pool2d(3, padding=1),
    lambda x, y: x.interpolate((7, 20)),
]


def method(name: str, *arguments: int) -> Operator:
    return lambda x, y: getattr(x, name)(*arguments)


def binary_method(name: str) -> Operator:
    return lambda x, y: getattr(x, name)(y)


def tensor(shape: tuple[int, ...], step: float) -> Tensor:
    """Values between 0.1 and 0.9, which every operator takes."""
    values = [0.1 + 0.8 * (i * step % 1) for i in range(math.prod(shape))]
    return Tensor(values).reshape(shape).contiguous().realize()


def run(operators: list[Operator], shape: tuple[int, ...]) -> None:
    x, y = tensor(shape, 0.618034), tensor(shape, 0.414214)
    for operator in operators:
        result = operator(x, y)
        (gradient,) = result.square().sum().gradient(x)
        values = [*result.flatten().tolist(), *gradient.flatten().tolist()]
        print(sum(map(abs, values)))


def main() -> None:
    with Context(DEV=sys.argv[1]):
        operators = [method(name) for name in UNARY.split()]
        operators += [method(name, axis) for name in REDUCTIONS.split() for axis in (0, 1)]
        run(operators + [binary_method(name) for name in BINARY.split()] + MATRICES, (45, 65))
        run(IMAGES, (4, 4, 11, 12))


if __name__ == "__main__":
    main()
