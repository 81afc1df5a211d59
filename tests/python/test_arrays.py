"""Device arrays. Each case is an expression that must give the same on them as on NumPy's."""

import pickle

import foil_metal as foil
import numpy as np
import pytest
from foil_metal._ufuncs import EXPRESSIONS
from numpy.testing import assert_allclose, assert_array_equal

HOST = {
    "f": np.float32([[1.5, -2, 7, 0.25], [4, 9, -6.5, 3], [8, -1, 2, 5]]),
    "i": np.int32([[3, -7, 2, 0], [9, 2, -4, 1], [2, 6, -1, 5]]),
    "v": np.float32([2, -3, 0.5, 4]),
    "n": np.int32([2, 0, 2, 3]),
    "h": np.float16([0.1, 0.2]),
    "u": np.uint64([0, 2**53 + 1, 2**63]),
    "z": np.complex64([1 + 2j, 3 - 1j, 0, -2j]),
    "m": np.ma.masked_array(np.float32([[1, 2, 3], [4, 5, 6]]), [[0, 1, 1], [0, 0, 1]]),
}

EVERY_TIME = """
    f[1:, ::-2]; f[..., None, -1]; f.T.reshape(-1); f[[2, -3]]; f[:, n]; f[i > 2]; f[:0]
    2 * f - v; i / 2; i // -2; f >= HOST['v']; z * v; i.astype(np.uint8)
    f.sum(0); i.sum(); f.max(axis=-1, keepdims=True); f.argmin(1); f.std(0, ddof=1); np.cumsum(i, 1)
    np.sort(f, 0); f @ v; np.where(f > 2, f, 0); np.concatenate([f, f[:1]])
    m + v[:3]; m.sum(0); m.filled(9); m.compressed(); m[0]
    h == 0.1; np.take(v, n > 0); np.take(f, 1, 1); u > -1
"""

IN_FULL = """
    f[:, v > 0]; f[1, n]; f[[]]; np.take(f, n); i.prod(1); (i > 0).all(0); np.count_nonzero(i, 1)
    f.mean(); i.var(1); np.cumprod(v); np.argsort(f); np.median(f, 1); np.quantile(f, 0.25, 0)
    np.searchsorted(np.sort(v), f); np.unique(i); np.unique(i, return_counts=True)[1]
    np.bincount(n); np.bincount(n, v); np.histogram(f, 3)[0]; np.histogram(f, [0, 2.5, 9])[1]
    np.nonzero(i)[1]; np.flatnonzero(i); np.clip(f, 0, 5); np.isclose(f, i, atol=2)
    np.allclose(f, f + 1e-6); np.array_equal(f, i); np.stack([v, v + 1], 1); np.squeeze(f[:1])
    np.swapaxes(f, 0, 1); np.flip(f, 1); np.roll(f, 5); np.roll(f, -1, 0); np.repeat(f, 2, 1)
    np.repeat(v, 3); np.tile(f, 2); np.tile(v, (2, 1)); np.dot(f, f.T); np.vdot(z, z + 1)
    np.linalg.norm(f); np.linalg.norm(f, 1, 0); np.zeros_like(i); np.add.reduce(f)
    np.maximum.accumulate(i); i.astype(np.uint8) < 300; i.view(np.uint16); np.float16(2) * v
    m.mean(0); m.max(0); m.cumsum(1); m > 2; np.sort(m[0]); np.sqrt(m); m.astype(np.int32)
"""


def cases(text, *marks):
    return [
        pytest.param(case.strip(), marks=marks)
        for case in text.replace("\n", ";").split(";")
        if case.strip()
    ]


def assert_same(actual, expected):
    actual = actual.numpy() if isinstance(actual, foil.Array) else np.asarray(actual)
    expected = np.asanyarray(expected)
    narrow = {"float64": "float32", "complex128": "complex64"}
    assert str(actual.dtype) == narrow.get(str(expected.dtype), str(expected.dtype))
    assert actual.shape == expected.shape
    assert_array_equal(np.ma.getmaskarray(actual), np.ma.getmaskarray(expected))
    values = np.ma.filled(actual, 0), np.ma.filled(expected, 0)
    if actual.dtype.kind in "fc":
        assert_allclose(*values, rtol=16 * np.finfo(actual.dtype).eps)
    else:
        assert_array_equal(*values)


@pytest.mark.parametrize("case", cases(EVERY_TIME) + cases(IN_FULL, pytest.mark.full))
def test_like_numpy(case):
    on_device = {name: foil.asarray(values) for name, values in HOST.items()}
    assert_same(eval(case, globals(), on_device), eval(case, globals(), HOST))


OPERANDS = {
    "b": np.bool_([0, 0, 1, 1, 0, 1]),
    "i": np.int8([-128, -7, 0, 3, 100, -1]),
    "u": np.uint64([0, 7, 2**63 + 1, 3, 100, 64]),
    "f": np.float32([-2.5, 0, 0.75, 7, np.inf, np.nan]),
    "c": np.complex64([1 + 2j, 3 - 1j, 1, -2j, 4, 5]),
}


@pytest.mark.full
@pytest.mark.parametrize(
    "name, kind", [(name, kind) for name, forms in EXPRESSIONS.items() for kind in "".join(forms)]
)
def test_every_ufunc(name, kind):
    ufunc, a = getattr(np, name), OPERANDS[kind]
    b = a % 5 if (name, kind) == ("power", "i") else a
    operands = [a[:, None], b][: ufunc.nin]
    with np.errstate(all="ignore"):
        expected = ufunc(*operands)
    assert_same(ufunc(*map(foil.asarray, operands)), expected)


def test_signed_and_unsigned_compare_exactly():
    unsigned, signed = foil.asarray(HOST["u"]), foil.asarray([-1, 2**53, 2**63 - 1])
    assert (unsigned > signed).tolist() == (signed < unsigned).tolist() == [True] * 3
    assert (signed == unsigned).tolist() == [False] * 3


def test_assignment():
    expected, actual = HOST["f"].copy(), foil.asarray(HOST["f"])
    for a in expected, actual:
        a[0, 1:3] = 5
        a[[2, 1]] = HOST["v"]
        a[a < 0] = 9
        a += a[::-1]
        np.add.at(a, [0, 0], 1)
    assert_same(actual, expected)
    column = foil.asarray(HOST["m"])[0]
    column[0], column[1] = np.ma.masked, 8
    assert column.tolist() == [None, 8, None]


def test_msl_text():
    f, v = foil.asarray(HOST["f"]), HOST["v"]
    assert_same(foil.map("a * x + y", a=2.0, x=f, y=v), 2 * HOST["f"] + v)
    assert_same(foil.reduce("sum", axis=1, expression="x * y", x=f, y=v), HOST["f"] @ v)
    assert foil.sort(v, key="fabs(a)", descending=True).tolist() == [4, -3, 2, 0.5]
    foil.parallel_for(3, "f(i, i) = 0;", f=f)
    assert np.trace(f.numpy()) == 0
    with pytest.raises(foil.CompileError, match="expression:1:5"):
        foil.map("x + y", x=f)


def test_records():
    steps = np.array([(1, 2), (3, 1), (2, 0)], [("scale", "f4"), ("shift", "f4")])
    composed = foil.scan("result{a.scale * b.scale, a.shift * b.scale + b.shift}", steps)
    assert composed.tolist() == [(1, 2), (3, 7), (6, 14)]


@pytest.mark.full
def test_operations_that_numpy_lacks():
    values, places = foil.top_k(HOST["v"], 2)
    assert (values.tolist(), places.tolist()) == ([4, 2], [3, 0])
    keys, totals = foil.reduce_by_key("sum", HOST["n"], HOST["v"])
    assert (keys.tolist(), totals.tolist()) == ([0, 2, 3], [-3, 2.5, 4])
    assert foil.solve_triangular([[2.0, 9], [1, 4]], [2.0, 9]).tolist() == [1, 2]
    matrix = foil.SparseMatrix((2, 4), [1, 0, 1], [3, 1, 3], [1.0, 2, 4])
    assert matrix.to_dense().tolist() == [[0, 2, 0, 0], [0, 0, 0, 5]]
    assert (matrix @ HOST["v"]).tolist() == [-6, 20]
    assert [part.tolist() for part in matrix.csr] == [[2, 5], [1, 3], [0, 1, 2]]
    # The first word of Philox4x32-10 for a key and a counter of zero, from Random123's vectors.
    assert foil.Random(0).uniform(1, np.uint32).item() == 0x6627E8D5
    assert abs(foil.Random(1).normal(10000).std().item() - 1) < 0.05


def test_exchange():
    shared = foil.asarray(HOST["v"], storage="shared")
    np.asarray(shared[::-1])[0] = 9
    assert np.from_dlpack(shared).tolist() == shared.tolist() == [2, -3, 0.5, 9]
    assert_same(pickle.loads(pickle.dumps(foil.asarray(HOST["m"]))), HOST["m"])
    assert repr(foil.ones(2, np.int8)) == "Array([1 1], dtype=int8)"


@pytest.mark.parametrize(
    "case, error, message",
    [
        ("foil.asarray(np.ones(2))", foil.ArgumentError, "no float64; give dtype=np.float32"),
        ("foil.asarray([1e300])", foil.ArgumentError, "cannot hold"),
        ("foil.asarray([1.5], np.int32)", foil.ArgumentError, "cannot hold"),
        ("f + f.T", foil.ArgumentError, "broadcast"),
        ("f[3]", IndexError, "outside an axis of length 3"),
        ("f[0, 0, 0]", IndexError, "too many"),
        ("f[n, n]", IndexError, "one array of indices"),
        ("np.add(i, 0.5, out=i)", TypeError, "Cannot cast"),
        ("np.fft.fft(f)", foil.UnsupportedError, "lack numpy.fft"),
        ("np.sum(f, where=i)", foil.UnsupportedError, "'where'"),
        ("np.asarray(m)", foil.ArgumentError, "lose the array's mask"),
    ],
)
def test_refusals(case, error, message):
    with pytest.raises(error, match=message):
        eval(case, globals(), {name: foil.asarray(values) for name, values in HOST.items()})
