"""Random kernels as trees. Each node prints itself as MSL, and runs on a whole threadgroup at
once under a mask of lanes, which is the textbook model of a GPU and shares nothing with Foil."""

import numpy as np

LANES = 32
WORD = np.uint32


class Group:
    """One threadgroup's threads, and the memory that they see."""

    def __init__(self, builtins, table, results):
        self.count = len(builtins["tid"])
        self.names = dict(builtins)
        self.table, self.results = table, results
        self.shared = np.arange(self.count, dtype=WORD)
        self.own = np.zeros((self.count, 8), WORD)
        self.broke = self.continued = self.returned = np.zeros(self.count, bool)

    def segments(self, mask, width):
        """The active threads of each run of `width` lanes."""
        for first in range(0, self.count, width):
            active = first + np.flatnonzero(mask[first : first + width])
            if len(active):
                yield first, active


class Expression:
    """`text` has a {} for each operand, and `meaning` takes their values."""

    def __init__(self, text, meaning, *operands):
        self.text, self.meaning, self.operands = text, meaning, operands

    def __str__(self):
        return self.text.format(*self.operands)

    def value(self, group, mask):
        values = [operand.value(group, mask) for operand in self.operands]
        return np.broadcast_to(self.meaning(group, mask, *values), group.count).astype(WORD)


class Simple:
    """A statement whose `meaning` takes its operands' values."""

    def __init__(self, text, meaning, *operands):
        self.expression = Expression(text, meaning, *operands)

    def __str__(self):
        return str(self.expression)

    def run(self, group, mask):
        values = [operand.value(group, mask) for operand in self.expression.operands]
        self.expression.meaning(group, mask, *values)


class Block:
    def __init__(self, statements):
        self.statements = statements

    def __str__(self):
        return "{\n" + "\n".join(map(str, self.statements)) + "\n}"

    def run(self, group, mask):
        for statement in self.statements:
            mask = mask & ~(group.broke | group.continued | group.returned)
            if mask.any():
                statement.run(group, mask)


class If:
    def __init__(self, condition, yes, no):
        self.condition, self.yes, self.no = condition, yes, no

    def __str__(self):
        return f"if ({self.condition}) {self.yes}" + (f" else {self.no}" if self.no else "")

    def run(self, group, mask):
        taken = self.condition.value(group, mask) != 0
        self.yes.run(group, mask & taken)
        if self.no:
            self.no.run(group, mask & ~taken)


class Loop:
    """`name` goes from `start` by `step`, `trips` times, spelled in one of three ways."""

    def __init__(self, style, name, start, step, trips, body):
        self.style, self.name, self.body = style, name, body
        self.start, self.step, self.trips = start, step, trips

    def __str__(self):
        i, step = self.name, self.step
        setup = f"uint {i} = {self.start}, {i}_end = {i} + {self.trips} * {step}"
        if self.style == "for":
            return f"for ({setup}; {i} != {i}_end; {i} += {step}) {self.body}"
        body = f"{{ {i} += {step}; {self.body} }}"
        if self.style == "while":
            return f"{{ {setup}; while ({i} != {i}_end) {body} }}"
        return f"{{ {setup} + {step}; do {body} while ({i} != {i}_end); }}"

    def run(self, group, mask):
        outer = group.broke, group.continued
        group.broke = group.continued = np.zeros(group.count, bool)
        counter = self.start.value(group, mask)
        trips = self.trips.value(group, mask) + (self.style == "do")
        for trip in range(int(trips[mask].max())):
            steps = trip + (self.style != "for")
            group.names[self.name] = counter + WORD(steps * self.step % 2**32)
            self.body.run(group, mask & (trip < trips))
            group.continued = np.zeros(group.count, bool)
        group.broke, group.continued = outer
