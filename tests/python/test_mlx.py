"""foil.metal_kernel."""

import pathlib

import foil_metal as foil
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def launch(kernel, inputs, shape, dtype=np.float32, threads=None, **options):
    grid = (threads or int(np.prod(shape)), 1, 1)
    outputs = {"output_shapes": [shape], "output_dtypes": [dtype]}
    return kernel(inputs=inputs, **outputs, grid=grid, threadgroup=(256, 1, 1), **options)[0]


def test_templates_scalars_and_header():
    body = "uint i = thread_position_in_grid.x; out[i] = T(NEGATE ? -N : N) * twice(x[i]) + shift;"
    header = "float twice(float x) { return 2 * x; }"
    kernel = foil.metal_kernel("affine", ["x", "shift"], ["out"], body, header)
    x = np.arange(12, dtype=np.float32).reshape(3, 4).T
    template = [("T", np.float16), ("N", 3), ("NEGATE", True)]
    out = launch(kernel, [x, 0.5], x.shape, np.float16, template=template)
    assert out.dtype == np.float16
    assert_array_equal(out, -6 * x + 0.5)
    with pytest.raises(foil.ArgumentError, match="input 'x' has the dtype float64"):
        launch(kernel, [np.ones(3), 0.5], (3,), template=template)


def test_strides():
    body = """uint i = thread_position_in_grid.x;
              out[i] = x[elem_to_loc(i, x_shape, x_strides, x_ndim)];"""
    kernel = foil.metal_kernel("gather", ["x"], ["out"], body, ensure_row_contiguous=False)
    x = np.arange(40, dtype=np.float32).reshape(5, 8)[1::2, 2:7].T
    assert_array_equal(launch(kernel, [x], x.shape), x)


def test_atomic_outputs():
    body = "atomic_fetch_add_explicit(out, thread_position_in_grid.x, memory_order_relaxed);"
    kernel = foil.metal_kernel("total", [], ["out"], body, atomic_outputs=True)
    assert launch(kernel, [], (1,), np.uint32, threads=10, init_value=100) == 145


@pytest.mark.emulator
def test_prelude():
    body = """out[0] = Limits<float>::min; out[1] = Limits<int8_t>::max; out[2] = ceildiv(7, 2);
              out[3] = metal::sqrt(bfloat16_t(9)); out[4] = (z * z).imag;"""
    out = launch(foil.metal_kernel("facts", ["z"], ["out"], body), [2 + 3j], (6,), threads=1)
    assert_array_equal(out, [-np.inf, 127, 4, 3, 12, np.nan])


@pytest.mark.emulator
def test_report_points_into_the_python_file():
    body = """
        uint i = thread_position_in_grid.x;
        out[i + 1] = 0;
    """
    with pytest.raises(foil.Fault) as caught:
        launch(foil.metal_kernel("shifted", [], ["out"], body), [], (4,))
    (report,) = caught.value.reports
    line = pathlib.Path(report.file).read_text().splitlines()[report.line - 1]
    assert (report.file, line.strip()) == (__file__, body.split("\n")[2].strip())
