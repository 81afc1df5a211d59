"""Makes a random kernel from a seed, as a tree of model.py's nodes.

Each kernel draws a few scalar types and a few features, and is dense in those, so that rare
combinations come up and kernels stay small enough to read (swarm testing). Every kernel ends, stays
in bounds, and has one right result."""

import random

import arithmetic
import collectives
import memory
import numpy as np
from arithmetic import FLOATS, INTEGERS, add, apply, bits, constant, convert, masked
from model import Assignment, Block, Call, Effect, If, Jump, Launch, Loop, Switch, pure, variable

SHAPES = [(64, 1), (69, 1), (29, 1), (96, 1), (16, 4), (8, 9), (32, 2), (5, 11)]
FEATURES = ["collectives", "switch", "calls", "return", "barriers", "structs", "pointers"]
FEATURES += ["atomics", "arrays", "stores"]
STATEMENTS = 14  # about; a statement that is begun is finished
LONG = 4  # one kernel in ten is this many times as long, so that the emitter cuts it into parts
MAX_DEPTH = 3


def builtin(name):
    return variable("uint", name)


def word(number):
    return constant("uint", number)


def formula(text, meaning, *operands):
    return pure("uint", text, meaning, *operands)


UNIFORM = [builtin(name) for name in ["n", "group", "simd"]]
VARYING = [builtin(name) for name in ["tid", "lane", "x", "y", "gid"]]
TID, GID, COUNT, THREADS = (builtin(name) for name in ["tid", "gid", "count", "threads"])
BARRIER = Effect("threadgroup_barrier(mem_flags::mem_threadgroup);", lambda launch, mask: None)


class Kernel:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.name = f"random{seed}"
        self.shape, self.n = rng.choice(SHAPES), rng.choice([1, 5, 32, 100])
        self.features = {feature for feature in FEATURES if rng.random() < 0.35}
        self.types = ["uint", *rng.sample(INTEGERS + FLOATS * 3, 2)]
        self.variables = [
            variable(type, name) for name, type in zip("abcd", ["uint", *self.types], strict=True)
        ]
        self.counters = []  # every loop's, to be declared
        self.visible = []  # the counters of the loops around the statement being made
        self.jumps = ["return"] if "return" in self.features else []
        self.calls = []
        self.in_call = False
        self.regions = 0
        self.budget = STATEMENTS * (LONG if seed % 10 == 9 else 1)
        self.body = self.whole_body()

    def has(self, feature):
        return feature in self.features

    def choose(self, *options):
        """Calls one of the (weight, function) pairs. A false weight rules one out."""
        weights, functions = zip(*options, strict=True)
        return self.rng.choices(functions, weights)[0]()

    # Expressions

    def number(self, type):
        if type in FLOATS:
            return constant(type, self.rng.choice([0, 1, -1, 0.1, 3.7, -0.003, 1000.5, 6e-6]))
        top = 2 ** (arithmetic.width(type) - 1)
        return constant(type, self.rng.choice([0, 1, 2, 3, 7, 16, 31, 32, 100, top, top - 1, -1]))

    def leaf(self, type):
        if self.rng.random() < 0.2:
            return self.number(type)
        names = self.variables * 3 + UNIFORM + VARYING + self.visible * 2
        return convert(type, self.rng.choice(names))

    def index(self, depth):
        """Mostly sums of lane numbers and uniform values, as real indices are."""
        rng = self.rng
        if depth == 0:
            return convert("uint", rng.choice(VARYING * 2 + UNIFORM + self.visible * 3))
        inner, k = self.index(depth - 1), rng.choice([1, 2, 3, 4, 8, 32, 64])
        scale = rng.choice([word(k), builtin("n")])
        clamp = f"uint(max(int({{}}) - {k}, 0))"
        return self.choose(
            (3, lambda: add(inner, self.index(depth - 1))),
            (3, lambda: formula("({} * {})", np.multiply, inner, scale)),
            (1, lambda: formula("({} - {})", np.subtract, rng.choice([word(99), GID]), inner)),
            (1, lambda: formula("({} / {})", np.floor_divide, inner, scale)),
            (1, lambda: formula("({} % {})", np.mod, inner, scale)),
            (1, lambda: formula(clamp, lambda i: np.maximum((i - k).view(np.int32), 0), inner)),
            (1, lambda: convert("uint", convert("uchar", inner))),
        )

    def any_index(self):
        return self.choose(
            (3, lambda: self.index(self.rng.randrange(3))), (1, lambda: self.leaf("uint"))
        )

    def input(self, type):
        index = self.any_index()
        clamped = formula("min({}, 32767u)", lambda i: np.minimum(i, 32767), index)
        centred = formula("(200 + char({}))", lambda i: 200 + i.astype(np.int8).astype(int), index)
        return memory.element(type, self.rng.choice([masked(index, 32767), clamped, centred]))

    def row_element(self, type, counter):
        """Each thread walks along a row of its own."""
        row = formula("({} * ({} + 37))", lambda tid, n: tid * (n + 37), TID, builtin("n"))
        return memory.element(type, add(row, convert("uint", counter)))

    def read(self, type):
        def through_cursor():
            return memory.device_word(memory.offset(memory.CURSOR, masked(self.any_index(), 255)))

        value = self.choose(
            (4, lambda: self.input(type)),
            (2 * bool(self.visible), lambda: self.row_element(type, self.visible[-1])),
            (0.5, lambda: memory.vector_total(self.any_index())),
            (0.5, lambda: memory.neighbours(self.index(0), self.rng.choice([2, 3]))),
            (3 * self.has("pointers"), through_cursor),
            (4 * self.has_places(), self.place),
        )
        return convert(type, value)

    def expression(self, type, depth=2):
        if depth == 0:
            return self.leaf(type)
        is_float = type in FLOATS
        unary = arithmetic.FLOAT_UNARY if is_float else arithmetic.INTEGER_UNARY
        binary = arithmetic.FLOAT_BINARY if is_float else arithmetic.INTEGER_BINARY

        def operands(count):
            return [self.expression(type, self.rng.randrange(depth)) for _ in range(count)]

        return self.choose(
            (2, lambda: self.leaf(type)),
            (2, lambda: self.read(type)),
            (1, lambda: pure(type, "({} ? {} : {})", np.where, self.condition(), *operands(2))),
            (1, lambda: convert(type, self.expression(self.rng.choice(self.types), depth - 1))),
            (1, lambda: apply(self.rng.choice(unary), *operands(1))),
            (6, lambda: apply(self.rng.choice(binary), *operands(2))),
            (type == "float", lambda: pure(type, "fma({}, {}, {})", arithmetic.fma, *operands(3))),
        )

    def condition(self, may_join=True):
        rng, type = self.rng, self.rng.choice(self.types)

        def is_set(x):
            return pure("bool", "({} != 0)", lambda v: v != 0, masked(x, rng.choice([1, 2, 3, 4])))

        def compare(x, y):
            return pure("bool", *rng.choice(arithmetic.COMPARISONS), x, y)

        def join():
            operator = rng.choice([("({} && {})", np.logical_and), ("({} || {})", np.logical_or)])
            return pure("bool", *operator, self.condition(False), self.condition(False))

        limit = rng.choice([builtin("n"), word(rng.randrange(40))])
        return self.choose(
            (2, lambda: is_set(rng.choice(UNIFORM + self.visible))),
            (3, lambda: is_set(self.expression("uint", 1))),
            (2, lambda: compare(self.index(rng.randrange(2)), limit)),
            (2, lambda: compare(self.expression(type, 1), self.leaf(type))),
            (1.5 * may_join, join),
        )

    def collective(self):
        rng = self.rng
        type = rng.choice([type for type in self.types if arithmetic.width(type) <= 32])
        x, scope = self.expression(type, 1), rng.choice(["simd", "simd", "quad"])
        operator = rng.choice(["sum", *collectives.operators(type)])
        return self.choose(
            (4, lambda: collectives.reduction(scope, operator, x)),
            (2, lambda: collectives.prefix_sum(scope, rng.choice(["inclusive", "exclusive"]), x)),
            (1, lambda: collectives.broadcast_first(x)),
            (2, lambda: collectives.shuffle(x, self.any_index())),
            (2, lambda: collectives.vote(rng.choice(list(collectives.VOTES)), self.condition())),
        )

    # Memory

    def word_pointer(self):
        return self.choose(
            (2, lambda: memory.offset(memory.OWN, masked(self.any_index(), 7))),
            (1, lambda: memory.offset(memory.OWN, word(self.rng.randrange(8)))),
            (self.has("pointers"), lambda: memory.SPARE),
            (3 * self.has("pointers"), lambda: memory.WORD),
        )

    def item_pointer(self):
        return self.choose(
            (3, lambda: self.rng.choice([memory.FIRST, memory.SECOND])),
            (1, lambda: memory.offset(memory.ITEMS, masked(self.any_index(), 1))),
            (3 * self.has("pointers"), lambda: memory.ITEM_POINTER),
        )

    def device_pointer(self):
        buffer = self.rng.choice([memory.TABLE, memory.REALS])
        return memory.offset(buffer, masked(self.any_index(), 4095))

    def slot(self):
        """One of the thread's two words of threadgroup memory."""
        which = masked(self.leaf("uint"), 1)
        index = formula("({} + {} * {})", lambda tid, k, count: tid + k * count, TID, which, COUNT)
        return memory.in_threadgroup("slots", 2, index)

    def has_places(self):
        return self.has("arrays") or self.has("structs") or self.has("pointers")

    def place(self):
        field = self.rng.choice(list(memory.FIELDS))
        return self.choose(
            (
                self.has("arrays") or self.has("pointers"),
                lambda: memory.thread_word(self.word_pointer()),
            ),
            (0.5 * self.has("arrays"), self.slot),
            (self.has("structs"), lambda: memory.thread_item(self.item_pointer(), field)),
        )

    def new_result(self, type, index):
        self.regions += 1
        return memory.result(type, self.regions - 1, index)

    def own_result(self, type):
        """An element of a new region that no other thread has, in one of several layouts."""
        names = [builtin(name) for name in ["group", "count", "x", "height", "y"]]
        transposed = formula(
            "({} * {} + {} * {} + {})", lambda g, c, x, h, y: g * c + x * h + y, *names
        )
        either = masked(self.leaf("uint"), 1)
        layouts = [
            GID,
            transposed,
            formula("({} * 2 + 1)", lambda i: i * 2 + 1, GID),
            formula("({} * 2 + {})", lambda i, k: i * 2 + k, GID, either),
            formula("({} - 1 - {})", lambda size, i: size - 1 - i, THREADS, GID),
            formula("({} * 7 % {})", lambda i, size: i * 7 % size, GID, THREADS),
        ]
        return self.new_result(type, self.rng.choice(layouts))

    # Statements

    def update(self, place, value):
        """Mostly keeps something of the old value, so that every round of a loop counts."""
        value = convert(place.type, value)
        scaled = apply(("T({} * T(3))", lambda x: arithmetic.flush(x * x.dtype.type(3))), place)
        forms = [value, add(place, value), add(place, value), add(scaled, value)]
        return Assignment(place, self.rng.choice(forms))

    def absorb(self, value):
        return self.update(self.rng.choice(self.variables), value)

    def assignment(self):
        target = self.rng.choice(self.variables)
        return self.update(target, self.expression(target.type, self.rng.choice([0, 1, 2, 2])))

    def write(self, place):
        return self.update(place, self.expression(place.type, 1))

    def store(self):
        type = self.rng.choice([type for type in self.types if type in INTEGERS])
        return self.write(self.own_result(type))

    def move_pointer(self):
        pointer, target = self.choose(
            (2, lambda: (memory.CURSOR, self.device_pointer)),
            (2, lambda: (memory.WORD, self.word_pointer)),
            (2 * self.has("structs"), lambda: (memory.ITEM_POINTER, self.item_pointer)),
        )
        value = self.choose(
            (1, target),
            (
                1,
                lambda: pure(
                    "pointer", "({} ? {} : {})", np.where, self.condition(), target(), target()
                ),
            ),
            (
                2 * (pointer is memory.CURSOR),
                lambda: memory.offset(pointer, masked(self.leaf("uint"), 3)),
            ),
        )
        return Assignment(pointer, value)

    def copy_item(self):
        source = self.choose(
            (1, lambda: memory.device_item(self.any_index())),
            (1, lambda: memory.thread_item(self.item_pointer())),
        )
        return Assignment(memory.thread_item(self.item_pointer()), source)

    def atomic(self):
        name, type = self.rng.choice(list(memory.ATOMICS)), self.rng.choice(["uint", "int"])
        operand, index = self.expression(type, 1), self.any_index()
        own_name, as_word = self.rng.choice([name, "exchange"]), convert("uint", operand)

        def in_results():
            return memory.shared_update(
                name, "device", self.new_result(type, masked(index, 15)), operand
            )

        def in_bins():
            return memory.shared_update(
                "fetch_add", "threadgroup", memory.threadgroup_bin(index), as_word
            )

        return self.choose(
            (1, in_results),
            (1, in_bins),
            (
                1,
                lambda: self.absorb(
                    memory.own_update(own_name, "device", self.own_result(type), operand)
                ),
            ),
            (
                1,
                lambda: self.absorb(
                    memory.own_update(own_name, "threadgroup", self.slot(), as_word)
                ),
            ),
        )

    def leave(self):
        jump = self.rng.choice(self.jumps)
        farewell = [self.simple()] if self.rng.random() < 0.6 else []
        if jump != "return" or self.in_call:
            return If(self.condition(), Block([*farewell, Jump(jump)]))
        rare = pure("bool", "({} % 5 == 0)", lambda x: x % 5 == 0, self.expression("uint", 1))
        return If(rare, Block([*farewell, self.record(self.digest(self.variables)), Jump(jump)]))

    def simple(self):
        self.budget -= 1
        return self.choose(
            (4, self.assignment),
            (4 * self.has("collectives"), lambda: self.absorb(self.collective())),
            (2 * self.has_places(), lambda: self.write(self.place())),
            (2 * self.has("stores"), self.store),
            (2 * self.has("pointers"), self.move_pointer),
            (self.has("structs"), self.copy_item),
            (2 * self.has("atomics"), self.atomic),
        )

    def statement(self, depth):
        nests = depth > 0 and self.budget > 0
        return self.choose(
            (3, self.simple),
            (1.2 * bool(self.jumps), self.leave),
            (2 * nests, lambda: self.branch(depth - 1)),
            (3 * nests, lambda: self.loop(depth - 1)),
            (2 * (nests and self.has("switch")), lambda: self.switch(depth - 1)),
            (1.5 * (nests and self.has("calls") and not self.in_call), lambda: self.call(depth)),
        )

    def block(self, depth, jumps=(), counters=()):
        outer = self.jumps, self.visible
        self.jumps, self.visible = [*self.jumps, *jumps], [*self.visible, *counters]
        length = self.rng.randint(1, 3) if self.budget > 0 else 1
        block = Block([self.statement(depth) for _ in range(length)])
        self.jumps, self.visible = outer
        return block

    def branch(self, depth):
        self.budget -= 1
        condition, yes = self.condition(), self.block(depth)
        return If(condition, yes, self.block(depth) if self.rng.random() < 0.5 else None)

    def switch(self, depth):
        rng = self.rng
        self.budget -= 1
        selector = masked(rng.choice([self.expression("uint", 1), self.index(0)]), 7)
        cases = []
        for label in rng.sample([*range(6), None], rng.randint(2, 5)):
            body = self.choose(
                (1, lambda: Block([])),
                (3, lambda: Block([self.simple()])),
                (2, lambda: self.block(depth, ["break"])),
            )
            body.statements += [Jump("break")] if rng.random() < 0.7 else []
            cases.append((label, body))
        return Switch(selector, cases)

    def new_counter(self, type):
        self.counters.append(variable(type, f"i{len(self.counters)}"))
        return self.counters[-1]

    def counting(self):
        """A counter, the statements that start it, its test and its step. Counts differ by lane."""
        rng = self.rng
        type = rng.choice(["uint", *(type for type in self.types if type in INTEGERS)])
        counter, end, size = self.new_counter(type), self.new_counter(type), rng.choice([1, 1, 8])
        start = rng.choice([word(0), masked(self.index(0), 63)])
        trips = rng.choice(
            [
                word(3 if self.visible else 20 // size),
                masked(self.leaf("uint"), 3),
                masked(self.index(0), 3),
            ]
        )
        span = formula(f"({{}} * {size})", lambda count: count * size, trips)
        setup = [
            Assignment(counter, convert(type, start)),
            Assignment(end, convert(type, add(start, span))),
        ]
        step = Assignment(counter, add(counter, constant(type, size)))
        return counter, setup, pure("bool", "({} < {})", np.less, counter, end), step

    def halving(self):
        counter = self.new_counter("uint")
        setup = [Assignment(counter, masked(self.expression("uint", 1), 15))]
        step = Assignment(counter, formula("({} >> 1)", lambda i: i >> 1, counter))
        return counter, setup, pure("bool", "({} != 0)", lambda i: i != 0, counter), step

    def loop(self, depth):
        self.budget -= 1
        counter, setup, test, step = self.choose((4, self.counting), (1, self.halving))
        is_empty = self.rng.random() < 0.15
        body = Block([]) if is_empty else self.block(depth, ["break", "continue"], [counter])
        loop = Loop(self.rng.choice(["for", "for", "while", "do"]), test, step, body)
        leaves = is_empty or self.rng.random() < 0.5
        if not is_empty and self.rng.random() < 0.2:
            element = self.row_element(self.rng.choice(self.types), counter)
            loop.body.statements.insert(0, self.absorb(element))
        return Block([*setup, loop, *([self.absorb(counter)] if leaves else [])])

    def call(self, depth):
        outer = self.jumps, self.visible
        self.jumps, self.visible, self.in_call = [], [], True
        self.calls.append(Call(f"{self.name}_{len(self.calls)}", self.block(depth, ["return"] * 2)))
        (self.jumps, self.visible), self.in_call = outer, False
        return self.calls[-1]

    def rotation(self):
        source = formula("({} + 7) % {}", lambda tid, count: (tid + 7) % count, TID, COUNT)
        own, other = (memory.in_threadgroup("shared", 1, index) for index in [TID, source])
        given = bits(self.rng.choice(self.variables))
        return Block([Assignment(own, given), BARRIER, self.absorb(other), BARRIER])

    def together(self, depth):
        """Barriers, under branches and loops that the whole threadgroup takes alike."""
        roll, shared = self.rng.random(), builtin(self.rng.choice(["n", "group"]))
        if depth == 0 or roll < 0.2:
            return Block([self.rotation(), self.statement(1)])
        body = Block([self.statement(1), self.together(depth - 1)])
        if roll < 0.5:
            is_odd = pure("bool", "({} % 2 == 1)", lambda x: x % 2 == 1, shared)
            return If(is_odd, body, self.together(0) if roll < 0.35 else None)
        counter = self.new_counter("uint")
        test = pure("bool", "({} <= {} % 3)", lambda i, x: i <= x % 3, counter, shared)
        step = Assignment(counter, add(counter, word(1)))
        loop = Loop(self.rng.choice(["for", "do"]), test, step, body)
        return Block([Assignment(counter, word(0)), loop])

    # The kernel

    def digest(self, values):
        total = word(0)
        for value in values:
            total = formula("({} * 31 + {})", lambda x, y: x * 31 + y, total, bits(value))
        return total

    def record(self, value):
        return Assignment(self.new_result("uint", GID), value)

    def prologue(self):
        """Variables start uniform, by lane or random, and threadgroup memory gets values."""
        statements = [
            Assignment(
                each,
                self.choose(
                    (2, lambda each=each: memory.element(each.type, GID)),
                    (1, lambda each=each: convert(each.type, self.rng.choice(VARYING))),
                    (2, lambda each=each: convert(each.type, self.rng.choice([word(0), *UNIFORM]))),
                ),
            )
            for each in self.variables
        ]
        if self.has("arrays") or self.has("atomics"):
            for index in [TID, add(TID, COUNT)]:
                statements.append(Assignment(memory.in_threadgroup("slots", 2, index), GID))
        if self.has("atomics"):
            is_low = pure("bool", f"({{}} < {memory.BINS})", lambda tid: tid < memory.BINS, TID)
            statements.append(If(is_low, Block([Assignment(memory.threadgroup_bin(TID), word(0))])))
        if self.has("barriers"):
            statements.append(Assignment(memory.in_threadgroup("shared", 1, TID), TID))
        return statements + [BARRIER] * (self.has("atomics") or self.has("barriers"))

    def epilogue(self):
        """Records the variables, and a sample of the memory that statements may have written."""
        statements = [self.record(bits(each)) for each in self.variables]
        if self.has_places():
            statements.append(self.record(self.digest([self.place() for _ in range(4)])))
        if self.has("atomics"):
            total = memory.atomic_load("threadgroup", memory.threadgroup_bin(TID))
            statements += [BARRIER, self.record(self.digest([total, self.slot()]))]
        return statements

    def whole_body(self):
        statements = [*self.prologue(), self.loop(MAX_DEPTH - 1)]
        if self.has("barriers"):
            statements.append(self.together(2))
        are_all_there = self.shape[0] * self.shape[1] % 32 == 0 and not self.has("return")
        if self.has("collectives") and "float" in self.types and are_all_there:
            elements = [self.expression("float", 1) for _ in range(6)]
            statements.append(self.absorb(collectives.matrix_product(*elements)))
        while self.budget > 0:
            statements.append(self.statement(MAX_DEPTH))
        return Block(statements + self.epilogue())

    def source(self):
        scalars = self.variables + self.counters
        parameters = "".join(f", thread {each.type} &{each}" for each in scalars)
        declarations = " ".join(f"{each.type} {each};" for each in scalars)
        functions = "".join(call.definition() for call in self.calls)
        body = Block(["VARIABLES;", declarations, *self.body.statements])
        text = f"{functions}kernel void {self.name}(INPUTS) {body}\n"
        text = text.replace("(PARAMETERS)", f"(COMMON_PARAMETERS{parameters})")
        return text.replace("(ARGUMENTS)", f"(COMMON_ARGUMENTS, {', '.join(map(str, scalars))})")

    def expected(self, inputs):
        """The words of `results`, by the oracle."""
        launch = Launch(*self.shape, self.n)
        memory.allocate(launch, inputs, self.regions)
        with np.errstate(all="ignore"):
            self.body.run(launch, launch.exists)
        return launch.memory["results"].view(np.uint32)
