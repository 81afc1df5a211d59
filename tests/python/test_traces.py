"""Recording, replay and diff."""

import foil_metal as foil
import numpy as np
import pytest

SOURCE = "kernel void step(device float *x) { x[0] += %s; }"


def record(trace, library):
    with foil.record(trace):
        library.step(np.ones(1, np.float32), threads=1)
    return trace


def test_replay_and_diff(tmp_path):
    path = tmp_path / "step.metal"
    path.write_text(SOURCE % "1")
    library = foil.compile(path)
    first, second = record(tmp_path / "a", library), record(tmp_path / "b", library)
    assert foil.replay(first) and foil.diff(first, second).agrees

    path.write_text(SOURCE % "1.001f")
    edited = foil.replay(first, source_root=tmp_path)
    assert not edited and "x[0]" in str(edited) and "<html" in edited.to_html()
    assert edited.to_dict()["dispatches"][0]["test"].endswith("test_replay_and_diff (call)")
    third = record(tmp_path / "c", foil.compile(path))
    assert not foil.diff(first, third)
    assert foil.diff(first, third, atol=0.01)


def test_bad_traces(tmp_path):
    (tmp_path / "keep").write_text("")
    with pytest.raises(foil.Error, match=tmp_path.name):
        foil.record(tmp_path)
    with pytest.raises(foil.FileError, match="absent"):
        foil.replay(tmp_path / "absent")
