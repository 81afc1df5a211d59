"""Compiles two Halide pipelines ahead of time for Metal, into the folder that is named.

The result calls Metal through objc_msgSend from C, and halide_main.c checks it."""

import sys

import halide as hl

TARGET = hl.get_host_target().with_feature(hl.TargetFeature.Metal)
x, y, xo, yo, xi, yi = (hl.Var(name) for name in ("x", "y", "xo", "yo", "xi", "yi"))


def box_sum():
    """Two stages, with the first in threadgroup memory and a barrier between them."""
    image = hl.ImageParam(hl.Int(32), 2, "image")
    edged = hl.BoundaryConditions.repeat_edge(image)
    rows, result = hl.Func("rows"), hl.Func("box_sum")
    rows[x, y] = edged[x - 1, y] + edged[x, y] + edged[x + 1, y]
    result[x, y] = rows[x, y - 1] + rows[x, y] + rows[x, y + 1]
    result.gpu_tile(x, y, xo, yo, xi, yi, 16, 8, hl.TailStrategy.GuardWithIf)
    rows.compute_at(result, xo).gpu_threads(x, y)
    return result, [image]


def product():
    """A reduction in registers, with a scalar argument."""
    left, right = (hl.ImageParam(hl.Float(32), 2, name) for name in ("left", "right"))
    scale = hl.Param(hl.Float(32), "scale")
    k = hl.RDom([(0, left.dim(0).extent())])
    total, result = hl.Func("total"), hl.Func("product")
    total[x, y] = 0.0
    total[x, y] += left[k.x, y] * right[x, k.x]
    result[x, y] = total[x, y] * scale
    result.gpu_tile(x, y, xo, yo, xi, yi, 8, 8, hl.TailStrategy.GuardWithIf)
    total.compute_at(result, xi)
    return result, [left, right, scale]


def main(folder):
    hl.compile_standalone_runtime(f"{folder}/runtime.o", TARGET)
    for make in (box_sum, product):
        function, arguments = make()
        target = TARGET.with_feature(hl.TargetFeature.NoRuntime)
        function.compile_to_file(f"{folder}/{make.__name__}", arguments, make.__name__, target)


if __name__ == "__main__":
    main(sys.argv[1])
