"""An attention kernel against NumPy, over 120 shapes, with every check on. Run it with pytest."""

from pathlib import Path

import foil_metal as foil
import numpy as np
import pytest

lib = foil.compile(Path(__file__).with_name("attention.metal"), checks="all")


@pytest.mark.parametrize("heads, causal", [(1, False), (3, True)])
@pytest.mark.parametrize("width", [1, 24, 32, 80, 128])
@pytest.mark.parametrize("keys", [1, 7, 33, 64])
@pytest.mark.parametrize("queries", [1, 5, 33])
def test_attention(queries: int, keys: int, width: int, heads: int, causal: bool) -> None:
    random = np.random.default_rng(0)
    q = random.standard_normal((heads, queries, width), np.float32)
    k, v = random.standard_normal((2, heads, keys, width), np.float32)
    out = foil.empty(q.shape)
    shape = {"queries": queries, "keys": keys, "width": width}

    attention = lib.attention.specialize(causal=causal)
    attention(q, k, v, out, shape, groups=(queries, heads), group_size=32)

    weights = np.exp(q.astype(np.float64) @ k.swapaxes(1, 2) / np.sqrt(width))
    weights = np.tril(weights) if causal else weights
    expected = weights / weights.sum(axis=2, keepdims=True) @ v
    np.testing.assert_allclose(out.numpy(), expected, atol=1e-5)
