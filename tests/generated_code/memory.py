"""The memory of the random kernels: each kind of lvalue, and the array that stands for it.

random_kernels.h declares the same things in MSL. A pointer is an index into the array of its
address space. Every index is in bounds by construction, and no two threads share a place that is
written, except through atomics whose order does not matter."""

import numpy as np
from arithmetic import masked
from model import DTYPES, GROUPS, Effect, Expression, Place, pure, variable

INPUT_WORDS = 1 << 16
BYTES_PER_THREAD = 16  # of each region of the results
BINS = 16

FIELDS = {
    "big": "long",
    "word": "uint",
    "real": "float",
    "small": "half",
    "low": "short",
    "high": "ushort",
    "tiny": "char",
    "flags": "uchar",
}
ITEM = np.dtype([(name, DTYPES[type]) for name, type in FIELDS.items()])

# A thread's words are own[0..7] and `spare`. Its items are `first`, `second` and items[0..1].
OWN_WORDS, OWN_ITEMS = 9, 4


def inputs():
    """The buffer `table` of random bits, and then `reals`, whose words are ordinary floats but for
    a few zeros, infinities and NaNs."""
    rng = np.random.default_rng(0)
    reals = (rng.standard_normal(INPUT_WORDS) * 4.0 ** rng.integers(-3, 6, INPUT_WORDS)).astype("f")
    reals[rng.integers(0, INPUT_WORDS, 400)] = [0, -0.0, np.inf, np.nan, 1e-37] * 80
    return np.concatenate([rng.integers(0, 2**32, INPUT_WORDS, np.uint32), reals.view(np.uint32)])


def allocate(launch, words, regions):
    launch.memory = {
        "inputs": words,
        "results": np.zeros(regions * launch.threads * BYTES_PER_THREAD, np.uint8),
        "words": np.zeros(launch.size * OWN_WORDS, np.uint32),
        "items": np.zeros(launch.size * OWN_ITEMS, ITEM),
        "shared": np.zeros(launch.threads, np.uint32),
        "slots": np.zeros(2 * launch.threads, np.uint32),
        "bins": np.zeros(GROUPS * BINS, np.uint32),
    }
    for name in ["cursor", "word", "item"]:
        launch.names[name] = launch.spread(0, "pointer")


def element(type, index):
    """An input, at an index of 15 bits. Only `reals` is read as floats."""
    buffer, first = ("reals", INPUT_WORDS) if type in ("half", "float") else ("table", 0)

    def locate(launch, i):
        return launch.memory["inputs"][first:].view(DTYPES[type]), i

    return Place(type, f"((device const {type} *){buffer})[{{}}]", locate, index)


def vector_total(index):
    def meaning(launch, mask, i):
        return launch.memory["inputs"].reshape(-1, 4)[i] @ np.arange(1, 5, dtype=np.uint32)

    text = "total(((device const uint4 *)table)[{}])"
    return Expression("uint", text, meaning, masked(index, 0x3FFF))


def neighbours(index, length):
    """Reads that lie side by side, which the vectoriser may merge."""

    def meaning(launch, mask, i):
        return sum(
            launch.memory["inputs"][i * length + k] * np.uint32(k + 1) for k in range(length)
        )

    text = " + ".join(f"table[{{0}} * {length} + {k}] * {k + 1}" for k in range(length))
    return Expression("uint", f"({text})", meaning, masked(index, 0x1FFF))


def offset(pointer, index):
    return pure("pointer", "({} + {})", np.add, pointer, index)


def address(text, index):
    return pure("pointer", text, lambda: index)


CURSOR, WORD, ITEM_POINTER = (variable("pointer", name) for name in ["cursor", "word", "item"])
TABLE, REALS = address("table", 0), address("reals", INPUT_WORDS)
OWN, SPARE = address("own", 0), address("(&spare)", 8)
FIRST, SECOND, ITEMS = address("(&first)", 0), address("(&second)", 1), address("items", 2)


def device_word(pointer):
    return Place("uint", "(*{})", lambda launch, i: (launch.memory["inputs"], i), pointer)


def thread_word(pointer):
    def locate(launch, i):
        return launch.memory["words"], launch.everyone * OWN_WORDS + i

    return Place("uint", "(*{})", locate, pointer)


def thread_item(pointer, field=None):
    def locate(launch, i):
        items = launch.memory["items"]
        return items[field] if field else items, launch.everyone * OWN_ITEMS + i

    return Place(FIELDS.get(field), f"{{}}->{field}" if field else "*{}", locate, pointer)


def device_item(index):
    def locate(launch, i):
        return launch.memory["inputs"][INPUT_WORDS:][: 8192 * ITEM.itemsize // 4].view(ITEM), i

    return Place(None, "((device const Item *)reals)[{}]", locate, masked(index, 8191))


def in_threadgroup(name, per_thread, index):
    def locate(launch, i):
        return launch.memory[name], launch.names["group"] * launch.count * per_thread + i

    return Place("uint", f"{name}[{{}}]", locate, index)


def result(type, region, index):
    def locate(launch, i):
        first = region * launch.threads * BYTES_PER_THREAD
        return launch.memory["results"][first:].view(DTYPES[type]), i

    text = f"((device {type} *)(results + {region * BYTES_PER_THREAD // 4} * threads))[{{}}]"
    return Place(type, text, locate, index)


def threadgroup_bin(index):
    def locate(launch, i):
        return launch.memory["bins"], launch.names["group"] * BINS + i

    return Place("uint", "bins[{}]", locate, masked(index, BINS - 1))


ATOMICS = {
    "fetch_add": np.add,
    "fetch_sub": np.subtract,
    "fetch_min": np.minimum,
    "fetch_max": np.maximum,
    "fetch_and": np.bitwise_and,
    "fetch_or": np.bitwise_or,
    "fetch_xor": np.bitwise_xor,
}


def atomic_call(name, space, place, operand=""):
    pointer = f"({space} atomic_{place.type} *)&{place}"
    return f"atomic_{name}_explicit({pointer}, {operand}memory_order_relaxed)"


def shared_update(name, space, place, operand):
    """An atomic on a place that threads share. Its result depends on their order, so is unused."""

    def meaning(launch, mask, value):
        array, index = place.find(launch, mask)
        ATOMICS[name].at(array, index[mask], value[mask])

    return Effect(atomic_call(name, space, place, "{}, ") + ";", meaning, operand)


def own_update(name, space, place, operand):
    """An atomic on a place of the thread's own, which gives the old value."""

    def meaning(launch, mask, value):
        array, index = place.find(launch, mask)
        old = array[index]
        array[index[mask]] = (value if name == "exchange" else ATOMICS[name](old, value))[mask]
        return old

    return Expression(place.type, atomic_call(name, space, place, "{}, "), meaning, operand)


def atomic_load(space, place):
    return Expression(place.type, atomic_call("load", space, place), place.value)
