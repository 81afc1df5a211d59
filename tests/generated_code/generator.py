"""Makes the random kernels of programs.py."""

import numpy as np
from programs import LANES, WORD, Block, Expression, If, Loop, Simple

VARIABLES = ["a", "b", "c", "d"]
UNIFORM = ["n", "group", "simd"]
VARYING = ["tid", "lane", "x", "y", "gid"]
TABLE_WORDS = 1 << 16
RESULT_ROWS = 12


def constant(number):
    return Expression(f"{number}u", lambda g, m: number)


def name(word):
    return Expression(word, lambda g, m: g.names[word])


def plain(text, meaning, *operands):
    return Expression(text, lambda g, m, *values: meaning(*values), *operands)


def signed(x):
    return x.view(np.int32).astype(np.int64)


def wide(x):
    return x.astype(np.uint64)


def truncating_quotient(x, y):
    return np.abs(x) // np.abs(y) * np.sign(x) * np.sign(y)


BINARY = [
    ("({} + {})", lambda x, y: x + y),
    ("({} - {})", lambda x, y: x - y),
    ("({} * {})", lambda x, y: x * y),
    ("({} ^ {})", lambda x, y: x ^ y),
    ("({} & {})", lambda x, y: x & y),
    ("({} >> ({} & 31))", lambda x, y: x >> (y & 31)),
    ("uint(int({}) >> ({} & 31))", lambda x, y: signed(x) >> (y & 31)),
    ("({} / ({} | 1))", lambda x, y: x // (y | 1)),
    ("({} % ({} | 1))", lambda x, y: x % (y | 1)),
    (
        "uint(int({}) / int({} % 9 + 1))",
        lambda x, y: truncating_quotient(signed(x), signed(y % 9 + 1)),
    ),
    ("uint(ulong({}) * {} >> 20)", lambda x, y: wide(x) * wide(y) >> np.uint64(20)),
    ("uint((ulong({}) << 9) / ({} | 1))", lambda x, y: (wide(x) << np.uint64(9)) // wide(y | 1)),
    (
        "uint(short({}) + char({}))",
        lambda x, y: x.astype(np.int16).astype(np.int32) + y.astype(np.int8),
    ),
    ("min({}, {})", np.minimum),
    ("uint(float({} & 255) * float({} & 255))", lambda x, y: (x & 255) * (y & 255)),
    ("uint(half({} & 31) + half({} & 63))", lambda x, y: (x & 31) + (y & 63)),
]
COMPARISONS = [
    ("uint({} < {})", lambda x, y: x < y),
    ("uint(int({}) >= int({}))", lambda x, y: signed(x) >= signed(y)),
    ("uint({} % 3 == {} % 3)", lambda x, y: x % 3 == y % 3),
    ("uint(({} & 2) && ({} & 4))", lambda x, y: ((x & 2) != 0) & ((y & 4) != 0)),
    ("uint(({} & 1) || !({} & 3))", lambda x, y: ((x & 1) != 0) | ((y & 3) == 0)),
]


def across(width, function):
    def meaning(group, mask, values):
        result = np.zeros(group.count, WORD)
        for first, active in group.segments(mask, width):
            result[active] = function(values[active], active - first)
        return result

    return meaning


def exchange(values, lanes):
    """Each lane's partner's value, or its own where the partner is not active."""
    by_lane = dict(zip(lanes, values, strict=True))
    return [by_lane.get(lane ^ 5, value) for lane, value in zip(lanes, values, strict=True)]


COLLECTIVES = [
    ("simd_sum({})", across(LANES, lambda v, lanes: v.sum(dtype=WORD))),
    ("simd_max({})", across(LANES, lambda v, lanes: v.max())),
    ("uint(simd_min(int({})))", across(LANES, lambda v, lanes: v[signed(v).argmin()])),
    ("uint(simd_sum(float({} & 1023)))", across(LANES, lambda v, lanes: (v & 1023).sum())),
    ("quad_xor({})", across(4, lambda v, lanes: np.bitwise_xor.reduce(v))),
    ("simd_prefix_inclusive_sum({})", across(LANES, lambda v, lanes: v.cumsum(dtype=WORD))),
    ("quad_prefix_exclusive_sum({})", across(4, lambda v, lanes: v.cumsum(dtype=WORD) - v)),
    ("simd_broadcast_first({})", across(LANES, lambda v, lanes: v[0])),
    ("votes({} & 1)", across(LANES, lambda v, lanes: sum(1 << int(i) for i in lanes[v & 1 == 1]))),
    ("exchange({}, lane)", across(LANES, exchange)),
]

PREAMBLE = """#include <metal_stdlib>
using namespace metal;

static uint votes(bool vote) { return uint(ulong(simd_ballot(vote))); }
static uint exchange(uint value, uint lane) {
    uint other = simd_shuffle_xor(value, 5);
    return votes(true) >> (lane ^ 5) & 1 ? other : value;
}
static uint total(uint4 v) { return v.x + 2 * v.y + 3 * v.z + 4 * v.w; }

kernel void random(device const uint *table, device uint *results, constant uint &n,
    uint2 at [[thread_position_in_threadgroup]], uint2 size [[threads_per_threadgroup]],
    uint2 groups [[threadgroup_position_in_grid]], uint2 grid [[threadgroups_per_grid]],
    uint lane [[thread_index_in_simdgroup]], uint simd [[simdgroup_index_in_threadgroup]]) {
threadgroup uint shared[256];
const uint x = at.x, y = at.y, tid = y * size.x + x, count = size.x * size.y, group = groups.x;
const uint gid = group * count + tid, threads = grid.x * count;
uint a = table[gid], b = lane, c = n, d = 0, own[8] = {};
"""


class Generator:
    def __init__(self, rng):
        self.rng, self.counters, self.loops = rng, [], 0
        self.may_return = rng.random() < 0.3

    def leaf(self):
        if self.rng.random() < 0.2:
            return constant(self.rng.choice([0, 1, 2, 3, 7, 16, 31, 32, 100, 2**31, 2**32 - 1]))
        return name(self.rng.choice(VARIABLES * 2 + UNIFORM + VARYING + self.counters))

    def small_index(self, depth):
        """Mostly sums of lane numbers and uniform values, as real indices are."""
        rng = self.rng
        if depth == 0:
            return name(rng.choice(VARYING + VARYING + UNIFORM + self.counters))
        inner, k = self.small_index(depth - 1), rng.choice([1, 2, 3, 4, 8, 32, 64])
        return rng.choice(
            [
                plain("({} + {})", lambda x, y: x + y, inner, self.small_index(depth - 1)),
                plain("({} * {})", lambda x, y: x * y, inner, rng.choice([constant(k), name("n")])),
                plain(
                    "({} - {})", lambda x, y: x - y, rng.choice([constant(99), name("gid")]), inner
                ),
                plain(
                    "({} / {})", lambda x, y: x // y, inner, rng.choice([constant(k), name("n")])
                ),
                plain("({} % {})", lambda x, y: x % y, inner, rng.choice([constant(k), name("n")])),
                plain(
                    f"uint(max(int({{}}) - {k}, 0))",
                    lambda x: np.maximum(signed(x - WORD(k)), 0),
                    inner,
                ),
                plain("uint(uchar({}))", lambda x: x & 255, inner),
            ]
        )

    def read(self):
        index = self.small_index(self.rng.randrange(3))
        return self.rng.choice(
            [
                Expression("table[{} & 0xffff]", lambda g, m, i: g.table[i & 0xFFFF], index),
                Expression(
                    "table[32768 + short({})]",
                    lambda g, m, i: g.table[(i + WORD(32768)) & 0xFFFF],
                    index,
                ),
                Expression(
                    "uint(((device const uchar *)table)[min({}, 99999u)])",
                    lambda g, m, i: g.table.view(np.uint8)[np.minimum(i, 99999)],
                    index,
                ),
                Expression(
                    "total(((device const uint4 *)table)[{} % 16384])",
                    lambda g, m, i: g.table.reshape(-1, 4)[i % 16384] @ np.arange(1, 5, dtype=WORD),
                    index,
                ),
                Expression("own[{} % 8]", lambda g, m, i: g.own[np.arange(g.count), i % 8], index),
            ]
        )

    def expression(self, depth=2):
        roll = self.rng.random()
        if depth == 0 or roll < 0.15:
            return self.leaf()
        if roll < 0.35:
            return self.read()
        if roll < 0.45:
            operands = self.condition(), self.expression(depth - 1), self.expression(depth - 1)
            return plain("({} ? {} : {})", np.where, *operands)
        return plain(
            *self.rng.choice(BINARY), self.expression(depth - 1), self.expression(depth - 1)
        )

    def condition(self):
        if self.rng.random() < 0.25:
            return plain(
                "({} & 1)", lambda x: x & 1, name(self.rng.choice(UNIFORM + self.counters))
            )
        return plain(*self.rng.choice(COMPARISONS), self.expression(1), self.leaf())

    def assignment(self, value):
        target = self.rng.choice(VARIABLES)

        def assign(group, mask, new):
            group.names[target] = np.where(
                mask, group.names[target] * WORD(3) + new, group.names[target]
            )

        return Simple(f"{target} = {target} * 3 + {{}};", assign, value)

    def write(self):
        if self.rng.random() < 0.4:

            def write_own(group, mask, index, value):
                group.own[mask, index[mask] % 8] = value[mask]

            return Simple("own[{} % 8] = {};", write_own, self.small_index(0), self.expression(1))
        return record(self.rng.randrange(len(VARIABLES), RESULT_ROWS), self.expression(1))

    def leave(self):
        word = self.rng.choice(["break", "continue", "return"] if self.loops else ["return"])
        flag = {"break": "broke", "continue": "continued", "return": "returned"}[word]
        jump = Simple(f"{word};", lambda g, m: setattr(g, flag, getattr(g, flag) | m))
        rare = plain("({} % 5 == 0)", lambda x: x % 5 == 0, self.expression(1))
        farewell = [self.collective()] + (record_variables() if word == "return" else [])
        return If(rare if word == "return" else self.condition(), Block([*farewell, jump]), None)

    def collective(self):
        return self.assignment(Expression(*self.rng.choice(COLLECTIVES), self.expression(1)))

    def loop(self, depth):
        rng, counter = self.rng, f"i{len(self.counters)}"
        trips = rng.choice([constant(3), plain("({} & 3)", lambda x: x & 3, self.leaf())])
        start = rng.choice([constant(0), self.small_index(0)])
        self.counters.append(counter)
        self.loops += 1
        body = self.block(depth)
        self.loops -= 1
        self.counters.pop()
        return Loop(
            rng.choice(["for", "for", "while", "do"]),
            counter,
            start,
            rng.choice([1, 32]),
            trips,
            body,
        )

    def statement(self, depth):
        roll = self.rng.random() * (1 if depth else 0.6)
        if roll < 0.2:
            return self.assignment(self.expression())
        if roll < 0.38:
            return self.collective()
        if roll < 0.5:
            return self.write()
        if roll < 0.6:
            return self.leave() if self.loops or self.may_return else self.write()
        if roll < 0.8:
            return If(
                self.condition(),
                self.block(depth - 1),
                self.rng.choice([None, self.block(depth - 1)]),
            )
        return self.loop(depth - 1)

    def block(self, depth):
        return Block([self.statement(depth) for _ in range(self.rng.randint(1, 3))])

    def together(self, depth):
        """Barriers, under branches and loops that the whole threadgroup takes alike."""
        roll, shared = self.rng.random(), name(self.rng.choice(["n", "group"]))
        if depth == 0 or roll < 0.2:
            return Block([rotate(), self.statement(1)])
        body = Block([self.statement(1), self.together(depth - 1)])
        if roll < 0.5:
            return If(plain("({} & 1)", lambda x: x & 1, shared), body, self.together(0))
        trips = plain("({} % 3 + 1)", lambda x: x % 3 + 1, shared)
        return Loop(self.rng.choice(["for", "do"]), f"r{depth}", constant(0), 1, trips, body)

    def kernel(self):
        work = [self.statement(3), self.together(2), self.statement(3)]
        return Block(work + record_variables())


def record(row, value):
    """Rows of one kind are contiguous across threads, and of the other strided."""
    if row < 8:
        place, index = f"{row} * threads + gid", lambda g: row * g.names["threads"] + g.names["gid"]
    else:
        place, index = (
            f"8 * threads + gid * 4 + {row - 8}",
            lambda g: 8 * g.names["threads"] + g.names["gid"] * 4 + row - 8,
        )

    def store(group, mask, new):
        group.results[index(group)[mask]] = new[mask]

    return Simple(f"results[{place}] = {{}};", store, value)


def record_variables():
    return [record(row, name(variable)) for row, variable in enumerate(VARIABLES)]


def rotate():
    def meaning(group, mask):
        group.shared[mask] = group.names["a"][mask]
        group.names["d"] = group.names["d"] + np.roll(group.shared, -7) * mask

    barrier = "threadgroup_barrier(mem_flags::mem_threadgroup);"
    return Simple(f"shared[tid] = a; {barrier} d += shared[(tid + 7) % count]; {barrier}", meaning)


def source(kernel):
    return f"{PREAMBLE}shared[tid] = tid;\n{kernel}\n}}\n"
