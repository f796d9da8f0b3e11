"""Slow, simple reference implementations, used as test oracles. They share no code with the kernels."""

from functools import cache
from itertools import chain, combinations, permutations
from operator import ne


def cells_in_search_order(n):
    everything = [(r, c) for r in range(n) for c in range(n)]
    return sorted(everything, key=lambda cell: 0 if cell[0] == cell[1] else 1 if sum(cell) == n - 1 else 2)


def lines(rows):
    n = len(rows)
    diagonals = [[rows[i][i] for i in range(n)], [rows[i][n - 1 - i] for i in range(n)]]
    return [list(row) for row in rows] + [list(column) for column in zip(*rows, strict=True)] + diagonals


def is_seed(rows):
    return all(sorted(line) == list(range(len(rows))) for line in lines(rows))


def fits(rows, r, c, value):
    n = len(rows)
    through = [r, n + c] + [2 * n] * (r == c) + [2 * n + 1] * (r + c == n - 1)
    every_line = lines(rows)
    return all(value not in every_line[line] for line in through)


def completions(partial):
    """Returns the seeds that complete a partial square, as strings in search order."""
    rows = [[int(value) for value in row] for row in partial]
    empty = [(r, c) for r, c in cells_in_search_order(len(rows)) if rows[r][c] < 0]

    def fill(done):
        if done == len(empty):
            yield "".join("0123456789abcdef"[value] for row in rows for value in row)
            return
        r, c = empty[done]
        for value in range(len(rows)):
            if fits(rows, r, c, value):
                rows[r][c] = value
                yield from fill(done + 1)
                rows[r][c] = -1

    return list(fill(0))


def walk(n, row, col, step_row, step_col, jump_row, jump_col):
    rows, value = [[0] * n for _ in range(n)], 0
    while rows[row % n][col % n] == 0:
        rows[row % n][col % n] = value = value + 1
        blocked = rows[(row + step_row) % n][(col + step_col) % n]
        row, col = (row + jump_row, col + jump_col) if blocked else (row + step_row, col + step_col)
    return rows


def least_turn_or_mirror(rows):
    images = []
    for _ in range(4):
        rows = tuple(zip(*rows[::-1], strict=True))
        images += [rows, rows[::-1]]
    return min(images)


def transversals(rows, diagonal):
    """Returns each transversal as its column index in each row."""
    n = len(rows)
    found = [way for way in permutations(range(n)) if len({rows[r][c] for r, c in enumerate(way)}) == n]
    on_diagonals = [
        [sum(c == r for r, c in enumerate(way)), sum(r + c == n - 1 for r, c in enumerate(way))] for way in found
    ]
    return [way for way, times in zip(found, on_diagonals, strict=True) if times == [1, 1] or not diagonal]


def partitions(ways, n, column=0):
    """Counts the sets of n disjoint transversals among some."""
    if column == n:
        return 1
    return sum(
        partitions([other for other in ways if all(map(ne, way, other))], n, column + 1)
        for way in ways
        if way[0] == column
    )


def mates(rows, diagonal=True):
    return partitions(transversals(rows, diagonal), len(rows))


def intercalates(rows):
    pairs = list(combinations(range(len(rows)), 2))
    return sum(rows[a][c] == rows[b][d] and rows[a][d] == rows[b][c] for a, b in pairs for c, d in pairs)


def are_orthogonal(first, second):
    return len(set(zip(chain(*first), chain(*second), strict=True))) == len(first) ** 2


def main_class(rows):
    """Returns the normalized seeds of a main class as strings: the orbit of a seed under generators of the moves."""
    n = len(rows)

    def swapped(square, *pairs):
        to = list(range(n))
        for a, b in pairs:
            to[a], to[b] = to[b], to[a]
        return [[square[r][c] for c in to] for r in to]

    found, waiting = set(), [rows]
    while waiting:
        square = waiting.pop()
        diagonal = [square[i][i] for i in range(n)]
        text = "".join("0123456789ab"[diagonal.index(value)] for row in square for value in row)
        if text not in found:
            found.add(text)
            waiting += [list(zip(*square, strict=True)), [row[::-1] for row in square], swapped(square, (0, n - 1))]
            waiting += [swapped(square, (0, k), (n - 1, n - 1 - k)) for k in range(1, n // 2)]
    return found


def is_magic(rows):
    n = len(rows)
    return sorted(chain(*rows)) == list(range(1, n * n + 1)) and len(set(map(sum, lines(rows)))) == 1


def is_pandiagonal(rows):
    """Returns whether every broken diagonal has the magic sum."""
    n = len(rows)
    for board in (rows, [row[::-1] for row in rows]):
        shifted = [row[r:] + row[:r] for r, row in enumerate(board)]
        if any(2 * sum(column) != n * (n * n + 1) for column in zip(*shifted, strict=True)):
            return False
    return True


def is_associative(rows):
    cells = list(chain(*rows))
    return all(one + other == len(cells) + 1 for one, other in zip(cells, reversed(cells), strict=True))


def is_most_perfect(rows):
    n = len(rows)

    def at(r, c):
        return rows[r % n][c % n]

    return n % 4 == 0 and all(
        at(r, c) + at(r + 1, c) + at(r, c + 1) + at(r + 1, c + 1) == 2 * (n * n + 1)
        and at(r, c) + at(r + n // 2, c + n // 2) == n * n + 1
        for r in range(n)
        for c in range(n)
    )


def is_bimagic(rows):
    return len({sum(number**2 for number in line) for line in lines(rows)}) == 1


def is_from_seeds(rows):
    n = len(rows)
    return all(is_seed([[divmod(number - 1, n)[digit] for number in row] for row in rows]) for digit in (0, 1))


def magic_completions(partial):
    """Returns the magic squares that complete a square with 0 in its empty cells, as tuples of rows."""
    n, cells = len(partial), list(chain(*partial))
    target, every_line = n * (n * n + 1) // 2, lines([list(range(r * n, r * n + n)) for r in range(n)])

    def extend():
        if any(all(cells[c] for c in line) and sum(cells[c] for c in line) != target for line in every_line):
            return
        if not (open_lines := [line for line in every_line if not all(cells[c] for c in line)]):
            yield tuple(tuple(cells[r * n : r * n + n]) for r in range(n))
            return
        line = min(open_lines, key=lambda line: sum(not cells[c] for c in line))
        [cell, *others], left = [c for c in line if not cells[c]], target - sum(cells[c] for c in line)
        for number in set(range(1, n * n + 1)) - set(cells):
            if others or number == left:
                cells[cell] = number
                yield from extend()
                cells[cell] = 0

    return set(extend())


def magic_squares_by_rows(n):
    """Returns all the magic squares of order 3 or 4. The last row is what the columns still need."""
    target, numbers = n * (n * n + 1) // 2, range(1, n * n + 1)
    series = [frozenset(each) for each in combinations(numbers, n) if sum(each) == target]

    @cache
    def rows_within(free, step=None):
        rows = (row for each in series if each <= free for row in permutations(each))
        return [row for row in rows if step in (None, row[-1] - row[-2])]

    def extend(rows, free):
        if len(rows) == n - 1:
            square = (*rows, tuple(target - sum(column) for column in zip(*rows, strict=True)))
            if set(square[-1]) == free and is_magic(square):
                yield square
            return
        # The last corner ends both the main diagonal and the last column, so those agree above it.
        step = sum(row[r] - row[-1] for r, row in enumerate(rows)) if len(rows) == n - 2 else None
        for row in rows_within(free, step):
            yield from extend((*rows, row), free.difference(row))

    return set(extend((), frozenset(numbers)))


def is_in_standard_form(rows):
    return rows[0][0] < min(rows[0][-1], rows[-1][0], rows[-1][-1]) and rows[0][1] < rows[1][0]


def random_latin_square(n, chance):
    """Returns a random Latin square. Every square is possible, but the distribution is not uniform."""
    rows = []
    while len(rows) < n:
        row = chance.sample(range(n), n)
        if all(all(map(ne, row, earlier)) for earlier in rows):
            rows.append(row)
    return rows


def _is_renaming(first, second):
    return len(set(zip(chain(*first), chain(*second), strict=True))) == len(first)


def _transposed(rows):
    return list(zip(*rows, strict=True))


def _turned(rows):
    return [row[::-1] for row in rows[::-1]]


def _is_pandiagonal(rows):
    n = len(rows)
    return all(len({rows[r][(c + way * r) % n] for r in range(n)}) == n for c in range(n) for way in (1, -1))


KINDS = {
    "self_orthogonal": lambda rows: are_orthogonal(rows, _transposed(rows)),
    "doubly_self_orthogonal": lambda rows: all(
        are_orthogonal(rows, _transposed(each)) for each in (rows, _turned(rows))
    ),
    "horizontally_symmetric": lambda rows: _is_renaming(rows, [row[::-1] for row in rows]),
    "doubly_symmetric": lambda rows: _is_renaming(rows, [row[::-1] for row in rows]) and _is_renaming(rows, rows[::-1]),
    "centrally_symmetric": lambda rows: _is_renaming(rows, _turned(rows)),
    "pandiagonal": _is_pandiagonal,
}
