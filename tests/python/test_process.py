"""Threads, fork and Ctrl-C."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import foil_metal as foil
import numpy as np
import pytest

pytestmark = [pytest.mark.emulator, pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")]
inherited = {}


@pytest.fixture
def interruptible():
    """A job in the background starts with SIGINT ignored, and Python leaves it so."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def once_running(state, action):
    """The thread can see the kernel's write, and run, only without a copy and without the GIL."""

    def watch():
        while state[0] == 0:
            time.sleep(0.001)
        action()

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    return thread


def scaled(kernel, a, threads=4):
    y = np.zeros(4, np.float32)
    kernel(a, np.ones(4, np.float32), y, threads=threads)
    return y.sum()


def scaled_by_inherited(a):
    return scaled(inherited["kernel"], a)


def read_inherited():
    return inherited["array"].numpy()


def test_launch_shares_memory_and_releases_the_gil(lib):
    state = np.zeros(2, np.int32)
    once_running(state, lambda: state.fill(1))
    lib.spin(state, threads=1)
    assert state.tolist() == [1, 1]


def test_ctrl_c(lib, interruptible):
    state = np.zeros(2, np.int32)
    once_running(state, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        lib.spin(state, threads=1)
    assert scaled(lib.saxpy, 2) == 8


def test_ctrl_c_also_stops_another_threads_launch(lib, interruptible):
    state = np.zeros(2, np.int32)
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            launch = pool.submit(lib.spin, state, threads=1)
            once_running(state, lambda: os.kill(os.getpid(), signal.SIGINT))
            for _ in range(6000):
                time.sleep(0.01)
            state[1] = 1
        assert isinstance(launch.exception(), foil.Cancelled)


def test_each_thread_gets_its_own_faults(lib):
    def work(n):
        try:
            return scaled(lib.saxpy, n, threads=4 + n % 2)
        except foil.Fault as fault:
            return sorted(report.count for report in fault.reports)

    # The extra thread reads x, and both reads and writes y.
    expected = [[1, 2] if n % 2 else 4 * n for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(200))) == expected


def test_fork_during_a_launch(lib):
    inherited.update(kernel=lib.saxpy, array=foil.zeros(1))
    assert scaled_by_inherited(1) == 4
    state = np.zeros(2, np.int32)
    busy = threading.Thread(target=lib.spin, args=[state], kwargs={"threads": 1})
    busy.start()
    once_running(state, lambda: None).join()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        state[1] = 1
        busy.join()
        assert pool.map(scaled_by_inherited, range(4)) == [0, 4, 8, 12]
        with pytest.raises(foil.Fault) as caught:
            pool.apply(scaled, (lib.saxpy, 1, 5))
        assert caught.value.reports[0].line == 7
        with pytest.raises(foil.ArgumentError, match="do not survive fork"):
            pool.apply(read_inherited)
    assert scaled_by_inherited(2) == 8
