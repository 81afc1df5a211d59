from pathlib import Path

import foil_metal as foil
import numpy as np
import pytest

lib = foil.compile(Path(__file__).parent / "kernels/rms_norm.metal")


@pytest.mark.parametrize("width", [1, 33, 1000])
def test_rms_norm(width: int) -> None:
    rows = np.random.default_rng(0).standard_normal((3, width), np.float32)
    expected = rows / np.sqrt(np.mean(rows.astype(np.float64) ** 2, axis=1, keepdims=True))
    lib.rms_norm(rows, width, groups=len(rows), group_size=128)
    np.testing.assert_allclose(rows, expected, rtol=1e-5)
