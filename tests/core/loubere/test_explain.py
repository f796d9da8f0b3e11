"""Every sentence that explains a walk is checked against the square itself, as a plain cell-by-cell walk builds it."""

import re
from itertools import product

import numpy as np

from magicseeds.core import Walk
from magicseeds.core.loubere.explain import explain

import naive

AXIS = {"row": 0, "column": 1}


class Square:
    def __init__(self, walk):
        self.n, self.walk, self.rows = walk.order, walk, np.array(naive.walk(*walk))
        self.total = sum(range(self.n**2 + 1)) // self.n
        self.start, self.step, self.jump = np.reshape(walk[1:], (3, 2))
        self.cells = np.array([np.argwhere(self.rows == number)[0] for number in range(1, self.rows.max() + 1)])
        self.stepped = ((self.cells[:-1] + self.step - self.cells[1:]) % self.n == 0).all(axis=1)
        self.loops = np.split(self.cells, np.flatnonzero(~self.stepped) + 1)
        self.last_jump_lands_on = self.rows[tuple((self.cells[-1] + self.jump) % self.n)]
        self.elsewhere = np.array(naive.walk(self.n, walk.start_row + 1, walk.start_col + 2, *walk[3:]))

    def lines(self, name):
        """Returns the rows, the columns, or the diagonals down to one side, the corner-to-corner one first."""
        if name in AXIS:
            return self.rows.T if AXIS[name] else self.rows
        rows = self.rows if name == "right" else self.rows[:, ::-1]
        return np.array([np.roll(rows, -shift, axis=1).diagonal() for shift in range(self.n)])

    def add_up(self, name):
        return self.lines(name).sum(axis=1) == self.total

    def are_balanced(self, *names):
        """Returns whether each line has one number from each loop, and one from each position in a loop."""
        return all((np.sort(np.divmod(self.lines(name) - 1, self.n)) == range(self.n)).all() for name in names)

    def are_multiples(self, factor, line, *moves):
        return self.n % factor == 0 and all(move[AXIS[line]] % factor == 0 for move in moves)


def reached(cells, line):
    return len({cell[AXIS[line]] for cell in cells})


def differ(values):
    return len(set(values.tolist())) > 1


LINE = "(row|column)"
DIAGONALS = r"(\d+) diagonals that run down to the (right|left), wrapping round the edges"
CLAIMS = {
    "A square of one cell is magic, whatever the walk": lambda s: s.rows.tolist() == [[1]],
    r"The walk stops after (\d+) of the (\d+) cells, wherever it starts": lambda s, filled, size: (
        len(s.cells) == s.elsewhere.max() == filled < size == s.rows.size
    ),
    "The step and the jump both lead back to the cell that they leave": lambda s: (
        not (np.array([s.step, s.jump]) % s.n).any()
    ),
    rf"The step and the jump both stay in the same {LINE}, so the walk never leaves that \1": lambda s, line: (
        s.are_multiples(s.n, line, s.step, s.jump) and reached(s.cells, line) == 1
    ),
    rf"The step and the jump both move a multiple of (\d+) {LINE}s, and \1 divides (\d+), "
    r"so the walk reaches only (\d+) of the \3 \2s": lambda s, factor, line, n, count: (
        s.are_multiples(factor, line, s.step, s.jump) and reached(s.cells, line) == count < n == s.n
    ),
    r"The step leads back to the cell that it leaves, and (\d+) jumps lead back to the start": lambda s, jumps: (
        not (s.step % s.n).any() and len(s.loops) == jumps and s.last_jump_lands_on == 1
    ),
    r"Repeating the step goes round a loop of (\d+) cells, and the jump lands on that same loop, "
    "where every cell is taken": lambda s, length: (
        list(map(len, s.loops)) == [length] and 1 <= s.last_jump_lands_on <= length
    ),
    r"Repeating the step goes round a loop of (\d+) cells, and each jump starts a new loop until (\d+) are full\. "
    "The next jump lands on the first loop again, where every cell is taken": lambda s, length, loops: (
        list(map(len, s.loops)) == [length] * loops and 1 <= s.last_jump_lands_on <= length
    ),
    r"The walk fills the square in (\d+) loops of \1 numbers, with a jump between loops: "
    r"first 1 to \1, then (\d+) to (\d+)(?:, and so on)?": lambda s, n, first, last: (
        list(map(len, s.loops)) == [n] * n and s.rows.all() and (first, last) == (n + 1, 2 * n)
    ),
    rf"The step stays in the same {LINE}, so each loop lies in one \1": lambda s, line: all(
        reached(loop, line) == 1 for loop in s.loops
    ),
    rf"The step moves a multiple of (\d+) {LINE}s, and \1 divides (\d+), "
    r"so each loop visits only (\d+) of the \3 \2s": lambda s, factor, line, n, count: (
        s.are_multiples(factor, line, s.step) and all(reached(loop, line) == count < n == s.n for loop in s.loops)
    ),
    rf"The jump leads to the same {LINE} as the step would, so every loop begins in the same \1": lambda s, line: (
        s.are_multiples(s.n, line, s.jump - s.step) and reached([loop[0] for loop in s.loops], line) == 1
    ),
    rf"The jump and the step differ by a multiple of (\d+) {LINE}s, and \1 divides (\d+), "
    r"so the loops begin in only (\d+) of the \3 \2s": lambda s, factor, line, n, count: (
        s.are_multiples(factor, line, s.jump - s.step)
        and reached([loop[0] for loop in s.loops], line) == count < n == s.n
    ),
    rf"Some {LINE}s therefore get their numbers from earlier loops than others, "
    "and their sums differ": lambda s, line: (
        differ(((s.lines(line) - 1) // s.n).sum(axis=1)) and differ(s.lines(line).sum(axis=1))
    ),
    rf"Some {LINE}s therefore get earlier numbers of each loop than others, and their sums differ": lambda s, line: (
        differ(((s.lines(line) - 1) % s.n).sum(axis=1)) and differ(s.lines(line).sum(axis=1))
    ),
    "No other start helps, since it would only shift the whole square": lambda s: (
        np.array_equal(s.elsewhere, np.roll(s.rows, (1, 2), (0, 1)))
        and not all([*s.add_up("row"), *s.add_up("column")])
    ),
    "Every row and column gets one number from each loop, and one from each position in a loop, "
    r"so it adds up to (\d+)": lambda s, total: s.are_balanced("row", "column") and s.rows[0].sum() == total,
    r"So does every diagonal, even those that wrap round the edges \(it is pandiagonal\), "
    "so any start gives a magic square": lambda s: s.are_balanced("right", "left"),
    r"This start puts the middle number, (\d+), in the centre, so any two cells opposite each other "
    r"through the centre add up to (\d+) \(it is associative\)": lambda s, middle, total: (
        s.rows[s.n // 2, s.n // 2] == middle == np.median(s.rows) and (s.rows + s.rows[::-1, ::-1] == total).all()
    ),
    r"That makes both diagonals add up to (\d+) too": lambda s, total: s.rows.trace() == s.rows[::-1].trace() == total,
    rf"Of the {DIAGONALS}, only (\d+|one) adds? up to (\d+)\. From this start, the (main |anti-)diagonal "
    "(is|is not) (?:that one|one of them)": lambda s, n, side, count, total, name, outcome: (
        (n, total, name) == (s.n, s.total, "main " if side == "right" else "anti-")
        and s.add_up(side).sum() == (1 if count == "one" else count) < n
        and s.add_up(side)[0] == (outcome == "is")
    ),
    rf"All {DIAGONALS}, add up to (\d+)": lambda s, n, side, total: s.lines(side).sum(axis=1).tolist() == [total] * n,
    "Starting above the centre suits the classic jump of 2 up, but this walk has another jump": lambda s: (
        s.rows[s.n // 2 - 1, s.n // 2] == 1
        and ((s.jump - (-2, 0)) % s.n).any()
        and not (s.add_up("right")[0] and s.add_up("left")[0])
    ),
}


def some_walks():
    yield Walk(1, 0, 0, 0, 0, 0, 0)
    for order in (2, 3):
        yield from (Walk(order, *vectors) for vectors in product(range(order), repeat=6))
    for order in range(4, 16):
        for vectors in np.random.default_rng(order).integers(-order, order, (200 if order % 2 else 40, 6)).tolist():
            yield Walk(order, *vectors)


def test_every_sentence_is_true_of_its_square():
    claims, used = {re.compile(rf"{pattern}\. ?"): holds for pattern, holds in CLAIMS.items()}, set()
    for walk in some_walks():
        square, explained = Square(walk), explain(walk)
        rest = explained.reason
        while rest:
            matches = [match for claim in claims if (match := claim.match(rest))]
            assert len(matches) == 1, rest
            [match] = matches
            values = [int(value) if value.isdigit() else value for value in match.groups()]
            assert claims[match.re](square, *values), (walk, match[0])
            used.add(match.re)
            rest = rest[match.end() :]
        if explained.verdict == "not_magic":  # no failure goes unexplained
            assert set(re.findall(f"Some {LINE}s", explained.reason)) == {
                line for line in AXIS if not square.add_up(line).all()
            }
        elif explained.verdict == "semi_magic":
            assert explained.reason.count("diagonal is not") == len(explained.failing_lines)
        elif explained.verdict == "incomplete":
            assert explained.reason.count(".") > 1
    assert used == set(claims)
