"""Random groups of symmetries: those that a new square is to have, and subgroups of those that a square has."""

from collections.abc import Sequence

import numpy as np

from .draws import Draws
from .points import ROLE, TABLE_SIZE
from .symmetries import Matcher, draw_symmetry, set_square

MAX_GROUP_SIZE = 120
IDENTITY = bytes(range(TABLE_SIZE))
_MATCH_TRIES = 12


def generated(generators: Sequence[bytes]) -> np.ndarray | None:
    """Returns the group that some symmetries generate, identity first, or None if it exceeds MAX_GROUP_SIZE."""
    elements, seen = [IDENTITY], {IDENTITY}
    for element in elements:
        for generator in generators:
            if (product := element.translate(generator)) not in seen:
                elements.append(product)
                seen.add(product)
        if len(elements) > MAX_GROUP_SIZE:
            return None
    return np.frombuffer(bytearray().join(elements), np.uint8).reshape(-1, TABLE_SIZE)


def trivial_group() -> np.ndarray:
    return np.arange(TABLE_SIZE, dtype=np.uint8)[None]


def _symmetry(rows: list[int], columns: list[int], symbols: list[int], roles: Sequence[int] = (0, 1, 2)) -> bytes:
    """Returns the symmetry that permutes the points of each role, and then gives them the role that `roles` names."""
    table = bytearray(IDENTITY)
    for role, images in enumerate((rows, columns, symbols)):
        table[role * ROLE : role * ROLE + len(images)] = [roles[role] * ROLE + image for image in images]
    return bytes(table)


def _cycle_lengths(order: int, length: int, draws: Draws) -> list[int]:
    """Splits an order into cycles: mostly of one length, and then shorter ones whose lengths divide it."""
    lengths, size = list[int](), length
    while left := order - sum(lengths):
        while size > left or length % size or (size > 1 and draws.one_in(6)):
            size -= 1
        lengths.append(size)
    return lengths


def _affine(lengths: list[int], factor: int, shift: int) -> list[int]:
    """Returns the permutation x -> factor * x + shift within each cycle."""
    images = list[int]()
    for length in lengths:
        images += [len(images) + (factor * x + shift) % length for x in range(length)]
    return images


def _second_generator(lengths: list[int], factor: int, period: int, draws: Draws) -> list[int]:
    """Multiplies within each cycle, and rotates runs of `period` equal cycles. So it normalizes the first generator."""
    images, first, cycle = _affine(lengths, factor, 0), 0, 0
    while cycle < len(lengths):
        length = lengths[cycle]
        run = period if lengths[cycle : cycle + period] == [length] * period and not draws.one_in(4) else 1
        end = first + run * length
        images[first:end] = images[first + length : end] + images[first : first + length]
        first, cycle = end, cycle + run
    return images


def random_group(order: int, draws: Draws) -> np.ndarray:
    """Returns a random group with one or two generators. Many such groups are those of no Latin square."""
    length, shape = 1 + draws.below(order), draws.below(6)
    lengths, fixed = [_cycle_lengths(order, length, draws)] * 3, list(range(order))
    if shape == 2:
        lengths[1:] = _cycle_lengths(order, length, draws), _cycle_lengths(order, draws.choice([1, length]), draws)
    rows, columns, symbols = (_affine(each, 1, 1) for each in lengths)
    if shape == 0:
        generators = [_symmetry(rows, fixed, fixed, (1, 2, 0))]
    elif shape == 1:
        symbol_length = length if 2 * length > order else draws.choice([length, 2 * length])
        generators = [_symmetry(rows, fixed, _affine(_cycle_lengths(order, symbol_length, draws), 1, 1), (1, 0, 2))]
    else:
        generators = [_symmetry(rows, columns, symbols)]
        if draws.one_in(2):
            factor = draws.choice([factor for factor in range(1, length + 1) if np.gcd(factor, length) == 1])
            period, roles = draws.choice([1, 2, 2, 3, 4, 5]), draws.choice([(0, 1, 2)] * 4 + [(1, 0, 2), (1, 2, 0)])
            second = [_second_generator(each, factor, period, draws) for each in lengths]
            rows, columns, symbols = second if shape == 2 else [second[0]] * 3
            generators.append(_symmetry(rows, columns, symbols, roles if shape != 2 else (0, 1, 2)))
    return _largest_allowed(generators)


def _largest_allowed(generators: list[bytes]) -> np.ndarray:
    """Returns the group of as many of the generators, from the first, as keep it within MAX_GROUP_SIZE."""
    group = generated(generators)
    return _largest_allowed(generators[:-1]) if group is None else group


def random_subgroup(matcher: Matcher, square: np.ndarray, draws: Draws) -> np.ndarray:
    """Returns a random group of a square's symmetries. It is trivial only if none was found."""
    set_square(matcher, square)
    generators, found = [], np.empty(TABLE_SIZE, np.uint8)
    for _ in range(draws.choice([1, 1, 2])):
        if not draw_symmetry(matcher, draws.stream, _MATCH_TRIES, found):
            break
        powers = _largest_allowed([found.tobytes()])
        if divisors := [power for power in range(1, len(powers)) if len(powers) % power == 0]:
            generators.append(powers[draws.choice(divisors)].tobytes())
    return _largest_allowed(generators)
