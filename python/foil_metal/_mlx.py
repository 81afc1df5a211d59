"""A call shaped like mx.fast.metal_kernel, which writes a kernel's signature around its body."""

from __future__ import annotations

import inspect
import os
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._array import Array, empty, full
from ._device import Device
from ._dlpack import view_memory
from ._dtypes import SCALAR_DTYPES, SCALARS, DType, NDArray, as_dtype, bfloat16
from ._errors import ArgumentError
from ._kernel import Kernel
from ._library import compile

PRELUDE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "mlx_prelude.metal")

# MLX passes a shorter input in the constant address space.
DEVICE_INPUT_SIZE = 8

# The built-in inputs that a body gets by naming them.
BUILT_INS = {
    "uint3": """dispatch_threads_per_threadgroup grid_origin grid_size thread_position_in_grid
        thread_position_in_threadgroup threadgroup_position_in_grid threadgroups_per_grid
        threads_per_grid threads_per_threadgroup""",
    "uint": """dispatch_quadgroups_per_threadgroup dispatch_simdgroups_per_threadgroup
        quadgroup_index_in_threadgroup quadgroups_per_threadgroup simdgroup_index_in_threadgroup
        simdgroups_per_threadgroup thread_execution_width thread_index_in_quadgroup
        thread_index_in_simdgroup thread_index_in_threadgroup threads_per_simdgroup""",
}


def type_name(dtype: DType, what: str) -> str:
    if dtype == np.complex64:
        return "complex64_t"
    if dtype not in SCALARS:
        raise ArgumentError(f"{what} has the dtype {dtype}, which Metal lacks")
    return "bfloat16_t" if dtype == bfloat16 else SCALAR_DTYPES[SCALARS[dtype]][0]


def line_directive(text: str, caller: str, fallback: str) -> str:
    """Points reports at the text's own lines in the calling file, if it stands there once."""
    try:
        with open(caller, encoding="utf-8") as file:
            lines = [line.strip() for line in file]
    except (OSError, UnicodeError):
        lines = []
    wanted = [line.strip() for line in text.split("\n")]
    starts = [
        start
        for start in range(len(lines) - len(wanted) + 1)
        if all(part in lines[start + i] for i, part in enumerate(wanted))
    ]
    line, name = (starts[0] + 1, caller) if len(starts) == 1 else (1, fallback)
    return '#line {} "{}"'.format(line, re.sub(r'["\\]', r"\\\g<0>", name))


def host_input(value: Any, name: str) -> NDArray | Array:
    if isinstance(value, Array):
        return value
    if isinstance(value, np.ma.MaskedArray):
        raise ArgumentError(f"input '{name}' cannot take a mask; pass the array's filled()")
    array = view_memory(value)
    if array is not None:
        return array
    if isinstance(value, np.generic) and not isinstance(value, float):
        return np.asarray(value)
    # As in MLX, Python's numbers have 32 bits.
    kind = np.asarray(value).dtype.kind
    return np.asarray(value, {"i": np.int32, "f": np.float32, "c": np.complex64}.get(kind))


def spanned(array: NDArray, name: str) -> tuple[NDArray, list[int]]:
    """The memory from an array's first element to its last, and its strides in elements."""
    strides = [stride // array.itemsize for stride in array.strides]
    if any(stride < 0 or stride % array.itemsize for stride in array.strides):
        raise ArgumentError(f"input '{name}' has the strides {array.strides}; copy it first")
    last = sum(stride * (size - 1) for stride, size in zip(strides, array.shape, strict=True))
    count = last + 1 if array.size else 0
    flat = np.lib.stride_tricks.as_strided(
        array.view(f"V{array.itemsize}"), [count], [array.itemsize]
    )
    return flat.view(array.dtype), strides


class MetalKernel:
    """What `metal_kernel` gives. Call it as MLX's, with NumPy's arrays and dtypes."""

    def __init__(
        self,
        name: str,
        input_names: Sequence[str],
        output_names: Sequence[str],
        source: str,
        header: str,
        ensure_row_contiguous: bool,
        atomic_outputs: bool,
        caller: str,
        options: dict[str, Any],
    ) -> None:
        if not output_names:
            raise ArgumentError("a kernel needs at least one output")
        self._name = "custom_kernel_" + re.sub(r"\W", "_", name)
        self._input_names, self._output_names = list(input_names), list(output_names)
        self._is_contiguous, self._is_atomic = ensure_row_contiguous, atomic_outputs
        self._options, self._words = options, set(re.findall(r"\w+", source))
        self._body = f"{line_directive(source, caller, name)}\n{source}"
        self._header = header and f"{line_directive(header, caller, f'{name} header')}\n{header}"
        self._kernels: dict[str, Kernel] = {}

    def _bind_input(self, name: str, array: NDArray | Array) -> list[tuple[str, Any]]:
        """The declarations and the arguments for an input, and for what the body asks about it."""
        space = "constant" if array.size < DEVICE_INPUT_SIZE else "device"
        declared = f"const {space} {type_name(array.dtype, f'input {name!r}')}"
        if not array.ndim:
            return [(f"{declared} &{name}", array)]
        data, strides = array, [int(np.prod(array.shape[i + 1 :])) for i in range(array.ndim)]
        if not self._is_contiguous and isinstance(array, np.ndarray):
            data, strides = spanned(array, name)
        facts = [
            ("const constant int *", "shape", list(array.shape)),
            ("const constant int64_t *", "strides", strides),
            ("const constant int &", "ndim", array.ndim),
        ]
        return [(f"{declared} *{name}", data)] + [
            (f"{kind}{name}_{fact}", value)
            for kind, fact, value in facts
            if f"{name}_{fact}" in self._words
        ]

    def _source(self, buffers: list[str], template: Sequence[tuple[str, Any]]) -> str:
        parameters = [f"{each} [[buffer({slot})]]" for slot, each in enumerate(buffers)]
        for kind, names in BUILT_INS.items():
            parameters += [f"{kind} {n} [[{n}]]" for n in names.split() if n in self._words]
        formals, actuals = [], []
        for name, value in template:
            if isinstance(value, bool | np.bool_ | int | np.integer):
                formals.append(f"{'bool' if isinstance(value, bool | np.bool_) else 'int'} {name}")
                actuals.append(str(value).lower())
            else:
                formals.append(f"typename {name}")
                actuals.append(type_name(as_dtype(value), f"template argument {name!r}"))
        instance = f"{self._name}<{', '.join(actuals)}>"
        lines = [
            '#include "mlx_prelude.metal"',
            self._header,
            f'#line 1 "{self._name}"',
            f"template <{', '.join(formals)}>" if template else "",
            f"[[kernel]] void {self._name}(",
            textwrap.indent(",\n".join(parameters), "    ") + ") {",
            self._body,
            "}",
        ]
        if template:
            lines.append(f'#line 1 "{self._name}"')
            named = f'[[host_name("{self._name}")]]'
            lines.append(f"template {named} [[kernel]] decltype({instance}) {instance};")
        return "\n".join(lines)

    def __call__(
        self,
        *,
        inputs: Sequence[Any],
        output_shapes: Sequence[Sequence[int]],
        output_dtypes: Sequence[Any],
        grid: Sequence[int],
        threadgroup: Sequence[int],
        template: Sequence[tuple[str, Any]] | None = None,
        init_value: float | None = None,
        verbose: bool = False,
        stream: object = None,
    ) -> list[NDArray]:
        """Gives the outputs. Without `init_value` they start uninitialised, as NaN or all ones."""
        __tracebackhide__ = True
        for label, given, names in (
            ("inputs", inputs, self._input_names),
            ("output_shapes", output_shapes, self._output_names),
            ("output_dtypes", output_dtypes, self._output_names),
        ):
            if len(given) != len(names):
                raise ArgumentError(f"{label} needs an entry for each of {names}, not {len(given)}")
        if len(grid) != 3 or len(threadgroup) != 3:
            raise ArgumentError("grid and threadgroup each take three sizes")

        bound = []
        for name, value in zip(self._input_names, inputs, strict=True):
            bound += self._bind_input(name, host_input(value, name))
        outputs, device = [], self._options.get("device")
        for name, shape, like in zip(self._output_names, output_shapes, output_dtypes, strict=True):
            element = type_name(as_dtype(like), f"output {name!r}")
            element = f"atomic<{element}>" if self._is_atomic else element
            outputs.append(
                empty(shape, like, device=device)
                if init_value is None
                else full(shape, init_value, like, device=device)
            )
            bound.append((f"device {element} *{name}", outputs[-1]))

        source = self._source([declaration for declaration, _ in bound], template or [])
        if verbose:
            print(source)
        if source not in self._kernels:
            library = compile(source=source, include_dirs=os.path.dirname(PRELUDE), **self._options)
            self._kernels[source] = library[self._name]
        kernel = self._kernels[source]
        if np.prod(threadgroup) > (limit := kernel.max_threads_per_group):
            raise ArgumentError(f"threadgroup is {threadgroup}, and the limit is {limit} threads")
        group = [max(1, min(sizes)) for sizes in zip(threadgroup, grid, strict=True)]
        kernel(*(value for _, value in bound), threads=grid, group_size=group)
        return [output.numpy() for output in outputs]


def metal_kernel(
    name: str,
    input_names: Sequence[str],
    output_names: Sequence[str],
    source: str,
    header: str = "",
    ensure_row_contiguous: bool = True,
    atomic_outputs: bool = False,
    *,
    math: str = "safe",
    checks: str | None = None,
    device: Device | None = None,
) -> MetalKernel:
    """Takes what mx.fast.metal_kernel does, so that its kernels can be tested with NumPy alone."""
    caller = inspect.stack(0)[1].filename
    options = {"math": math, "checks": checks, "device": device}
    flags = ensure_row_contiguous, atomic_outputs
    return MetalKernel(name, input_names, output_names, source, header, *flags, caller, options)
