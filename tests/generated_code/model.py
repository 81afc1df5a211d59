"""Random kernels as trees, and the oracle that runs them.

Each node prints itself as MSL, and runs on all the threads of a launch at once, as NumPy arrays
under a mask. That is the textbook model of a GPU: `if` narrows the mask, `break` takes lanes out of
it until the loop ends, and so on. It has no blocks, no SSA and no code in common with Foil.

    If(lane < 3, a += 1)     prints   if ((lane < 3u)) { a = uint(a + 1u); }
                             runs as  a[mask & (lane < 3)] += 1
"""

import numpy as np

LANES = 32
GROUPS = 3

DTYPES = {
    "bool": np.bool_,
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
    "half": np.float16,
    "float": np.float32,
    "pointer": np.int64,  # an index into the array that stands for its address space
}


class Launch:
    """Every thread's variables, with each threadgroup padded to whole SIMD-groups."""

    def __init__(self, width, height, n):
        self.count = width * height
        self.threads = GROUPS * self.count
        padded = -(-self.count // LANES) * LANES
        self.size = GROUPS * padded
        self.everyone = np.arange(self.size)
        group, slot = np.divmod(self.everyone, padded)
        self.exists = slot < self.count
        tid = np.where(self.exists, slot, 0)
        builtins = {
            "tid": tid,
            "gid": group * self.count + tid,
            "x": tid % width,
            "y": tid // width,
            "height": height,
            "lane": slot % LANES,
            "simd": slot // LANES,
            "group": group,
            "n": n,
            "count": self.count,
            "threads": self.threads,
        }
        self.names = {name: self.spread(value, "uint") for name, value in builtins.items()}
        self.memory = {}
        self.nobody = np.zeros(self.size, bool)
        self.left = dict.fromkeys(["break", "continue", "return"], self.nobody)

    def spread(self, value, type):
        return np.broadcast_to(value, self.size).astype(DTYPES[type])

    def staying(self, mask):
        return mask & ~(self.left["break"] | self.left["continue"] | self.left["return"])


class Expression:
    """`text` has a {} for each operand. `meaning` takes the launch, the mask and their values."""

    def __init__(self, type, text, meaning, *operands):
        self.type, self.text, self.meaning, self.operands = type, text, meaning, operands

    def __str__(self):
        return self.text.format(*self.operands)

    def arguments(self, launch, mask):
        return [operand.value(launch, mask) for operand in self.operands]

    def value(self, launch, mask):
        return launch.spread(self.meaning(launch, mask, *self.arguments(launch, mask)), self.type)


def pure(type, text, meaning, *operands):
    return Expression(type, text, lambda launch, mask, *values: meaning(*values), *operands)


class Place(Expression):
    """An lvalue. `locate` takes the launch and the operands' values, and gives an array and each
    thread's index into it."""

    def __init__(self, type, text, locate, *operands):
        super().__init__(type, text, None, *operands)
        self.locate = locate

    def find(self, launch, mask):
        return self.locate(launch, *self.arguments(launch, mask))

    def value(self, launch, mask):
        array, index = self.find(launch, mask)
        return array[index]


def variable(type, name):
    def locate(launch):
        if name not in launch.names:
            launch.names[name] = launch.spread(0, type)
        return launch.names[name], launch.everyone

    return Place(type, name, locate)


class Assignment:
    def __init__(self, place, value):
        self.place, self.source = place, value

    def __str__(self):
        return f"{self.place} = {self.source};"

    def run(self, launch, mask):
        value = self.source.value(launch, mask)
        array, index = self.place.find(launch, mask)
        array[index[mask]] = value[mask]


class Effect(Expression):
    """A statement whose `meaning` acts on the launch."""

    def __init__(self, text, meaning, *operands):
        super().__init__(None, text, meaning, *operands)

    def run(self, launch, mask):
        self.meaning(launch, mask, *self.arguments(launch, mask))


class Jump:
    """`break`, `continue` or `return`."""

    def __init__(self, word):
        self.word = word

    def __str__(self):
        return f"{self.word};"

    def run(self, launch, mask):
        launch.left[self.word] = launch.left[self.word] | mask


class Block:
    def __init__(self, statements):
        self.statements = statements

    def __str__(self):
        lines = "\n".join(map(str, self.statements)).splitlines()
        return "{\n" + "".join(f"    {line}\n" for line in lines) + "}"

    def run(self, launch, mask):
        for statement in self.statements:
            mask = launch.staying(mask)
            if mask.any():
                statement.run(launch, mask)


class If:
    def __init__(self, condition, yes, no=None):
        self.condition, self.yes, self.no = condition, yes, no

    def __str__(self):
        return f"if ({self.condition}) {self.yes}" + (f" else {self.no}" if self.no else "")

    def run(self, launch, mask):
        taken = self.condition.value(launch, mask)
        self.yes.run(launch, mask & taken)
        if self.no:
            self.no.run(launch, mask & ~taken)


class Switch:
    """`cases` pairs a label, or None for `default`, with a block. Lanes that fall through a label
    run on together with those that start there."""

    def __init__(self, selector, cases):
        self.selector, self.cases = selector, cases

    def __str__(self):
        arms = [
            f"{'default' if label is None else f'case {label}'}: {body}"
            for label, body in self.cases
        ]
        return f"switch ({self.selector}) {Block(arms)}"

    def run(self, launch, mask):
        chosen = self.selector.value(launch, mask)
        unmatched = ~np.isin(chosen, [label for label, _ in self.cases if label is not None])
        outer, running = launch.left["break"], launch.nobody
        launch.left["break"] = launch.nobody
        for label, body in self.cases:
            running = running | (mask & (unmatched if label is None else chosen == label))
            body.run(launch, running)
        launch.left["break"] = outer


class Loop:
    """A `for` loop with its start left out, or a `while` or `do` loop that opens with its step."""

    def __init__(self, style, condition, step, body):
        self.style, self.condition, self.step = style, condition, step
        self.body = body if style == "for" else Block([step, *body.statements])

    def __str__(self):
        if self.style == "for":
            return f"for (; {self.condition}; {str(self.step).rstrip(';')}) {self.body}"
        if self.style == "while":
            return f"while ({self.condition}) {self.body}"
        return f"do {self.body} while ({self.condition});"

    def run(self, launch, mask):
        outer = {word: launch.left[word] for word in ["break", "continue"]}
        launch.left.update(dict.fromkeys(outer, launch.nobody))
        if self.style != "do":
            mask = mask & self.condition.value(launch, mask)
        while mask.any():
            self.body.run(launch, mask)
            launch.left["continue"] = launch.nobody
            mask = launch.staying(mask)
            if self.style == "for":
                self.step.run(launch, mask)
            mask = mask & self.condition.value(launch, mask)
        launch.left.update(outer)


class Call:
    """A call of a function that has all the kernel's variables by reference. Lanes that return from
    it early meet the others after the call."""

    def __init__(self, name, body):
        self.name, self.body = name, body

    def __str__(self):
        return f"{self.name}(ARGUMENTS);"

    def definition(self):
        return f"static void {self.name}(PARAMETERS) {self.body}\n"

    def run(self, launch, mask):
        outer = launch.left["return"]
        self.body.run(launch, mask)
        launch.left["return"] = outer
