"""Textures and samplers as arguments."""

import foil_metal as foil
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SOURCE = """
#include <metal_stdlib>
using namespace metal;

kernel void halfway(texture2d<float> image, sampler how, device float *out) {
    out[0] = image.sample(how, float2(0.5, 0.5)).r;
}

kernel void add(array<texture2d<uint>, 2> parts, texture2d<uint, access::write> sum,
                uint2 at [[thread_position_in_grid]]) {
    sum.write(parts[0].read(at) + parts[1].read(at), at);
}
"""


@pytest.fixture(scope="module")
def images():
    return foil.compile(source=SOURCE)


def test_sampling(images):
    image, out = foil.Texture(np.uint8([[0, 51], [102, 255]])), np.zeros(1, np.float32)
    assert (image.format, image.size) == ("r8unorm", (2, 2, 1))
    images.halfway(image, foil.Sampler(filter="linear"), out, threads=1)
    assert_allclose(out, (0 + 0.2 + 0.4 + 1) / 4, atol=1 / 255)


def test_arrays_stand_for_textures(images):
    part = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    total = np.zeros_like(part)
    images.add([part, foil.Texture(part[::-1], "rgba8uint")], total, threads=(3, 2))
    assert_array_equal(total, part + part[::-1])


def test_mipmaps():
    image = foil.Texture(np.float32([[1, 2], [3, 6]]).astype(np.float16), mipmaps=True)
    assert (image.levels, image.numpy(1).tolist()) == (2, [[3]])


def test_wrong_resources(images):
    pixels, out = np.zeros((2, 2), np.float32), np.zeros(1, np.float32)
    for image, how, message in [
        (pixels, "linear", "'how' of halfway takes a Sampler"),
        (pixels.astype(np.float64), foil.Sampler(), "'image' of halfway .* no float64"),
        (foil.Texture(pixels.astype(np.int32)), foil.Sampler(), "'image'"),
    ]:
        with pytest.raises(foil.ArgumentError, match=message):
            images.halfway(image, how, out, threads=1)
    with pytest.raises(foil.ArgumentError, match="lineer"):
        foil.Sampler(filter="lineer")
