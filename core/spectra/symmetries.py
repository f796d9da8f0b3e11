"""Draws a random symmetry of a Latin square.

Two points of one role split the square's other points into cycles (see `chain.switches`), whose lengths any symmetry
keeps. That leaves few candidates for the image of a point. The images of two points of different roles force that of
the third in their triple, so three or four choices mostly decide the rest.
"""

from typing import NamedTuple

import numpy as np

from ..chain.moves import fill_cube
from ..compiler.bits import as_int64, hashed, lowest_bit, unsigned
from ..compiler.jit import helper, inline, kernel
from ..stats import random_below
from .points import INDEX, ROLE, TABLE_SIZE, third

_UNMAPPED = -1
_ROLE_MAPS = np.array([[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 1, 0], [1, 2, 0], [2, 0, 1]])


class Matcher(NamedTuple):
    """A square with its invariants, and a partial symmetry.

    Attributes:
        cube: The square, as `chain.moves` holds it.
        cycles: [point, index]: a hash of the cycle lengths of a point and another of its role.
        colours: For each point, a hash of all its `cycles`.
        images, is_image: For each point, its image or _UNMAPPED, and whether it is the image of one.
        mapped: The points that have an image, in the order in which they got it.
    """

    cube: np.ndarray
    cycles: np.ndarray
    colours: np.ndarray
    images: np.ndarray
    is_image: np.ndarray
    mapped: np.ndarray


def new_matcher(order: int) -> Matcher:
    colours, images, mapped = np.empty((3, 3 * ROLE), np.int64)
    cube, cycles = np.empty((3, order, order), np.int64), np.zeros((3 * ROLE, order), np.int64)
    return Matcher(cube, cycles, colours, images, np.empty(3 * ROLE, np.bool_), mapped)


@inline
def _hash(number: int) -> int:
    mixed = as_int64(hashed(number + 1, 1 << 24))
    return mixed * mixed >> 16  # `hashed` alone is nearly linear, so sums of it would collide


@inline
def _hash_of_cycles(cube: np.ndarray, one: int, other: int) -> int:
    first, unseen, total = ROLE if one < ROLE else 0, (1 << cube.shape[1]) - 1, 0
    while unseen:
        point, length = first + lowest_bit(unseen), 0
        while unseen >> (point & INDEX) & 1:
            unseen, length = unseen ^ 1 << (point & INDEX), length + 1
            point = third(cube, other, third(cube, one, point))
        total += _hash(length)
    return total


@kernel
def set_square(matcher: Matcher, square: np.ndarray) -> None:
    """Computes the invariants of a Latin square, int8 of shape (n, n)."""
    fill_cube(matcher.cube, square)
    matcher.colours[:] = 0
    for first in range(0, 3 * ROLE, ROLE):
        for one in range(first, first + len(square)):
            for other in range(first, one):
                cycles = _hash_of_cycles(matcher.cube, one, other)
                matcher.cycles[one, other & INDEX] = matcher.cycles[other, one & INDEX] = cycles
                matcher.colours[one] += _hash(cycles)
                matcher.colours[other] += _hash(cycles)


@helper
def _extend(matcher: Matcher, size: int, point: int, image: int) -> int:
    """Maps one more point, and all that it forces. Returns the new number of mapped points, or `size` on a conflict."""
    cube, images, is_image, mapped = matcher.cube, matcher.images, matcher.is_image, matcher.mapped
    if is_image[image] or matcher.colours[point] != matcher.colours[image]:
        return size
    images[point], is_image[image], mapped[size] = image, True, point
    done, end, fits = size, size + 1, True
    while fits and done < end:
        one = mapped[done]
        for other in mapped[:done]:
            if one // ROLE == other // ROLE:
                fits = matcher.cycles[one, other & INDEX] == matcher.cycles[images[one], images[other] & INDEX]
            else:
                point, image = third(cube, one, other), third(cube, images[one], images[other])
                if images[unsigned(point)] == _UNMAPPED and not is_image[unsigned(image)]:
                    images[point], is_image[image], mapped[end] = image, True, point
                    end += 1
                fits = images[unsigned(point)] == image and matcher.colours[point] == matcher.colours[image]
            if not fits:
                break
        done += 1
    if fits:
        return end
    for point in mapped[size:end]:
        is_image[images[point]], images[point] = False, _UNMAPPED
    return size


@inline
def _match(matcher: Matcher, roles: np.ndarray, stream: np.ndarray) -> bool:
    """Maps every point, by random choices without backtracking, and returns whether that succeeded."""
    order, size = matcher.cube.shape[1], as_int64(0)
    matcher.images[:], matcher.is_image[:] = _UNMAPPED, False
    shift = random_below(stream, order)
    for number in range(3 * order):
        point, before = number % 3 * ROLE + (number // 3 + shift * (number % 3)) % order, size
        if matcher.images[point] != _UNMAPPED:
            continue
        first = random_below(stream, order)
        for index in range(first, first + order):
            size = _extend(matcher, size, point, roles[number % 3] * ROLE + index % order)
            if size > before:
                break
        if size == before:
            return False
    return True


@kernel
def draw_symmetry(matcher: Matcher, stream: np.ndarray, tries: int, out: np.ndarray) -> bool:
    """Writes a symmetry other than the identity to `out`, and returns whether so many tries found one."""
    for _ in range(tries):
        roles = _ROLE_MAPS[random_below(stream, 2) * random_below(stream, len(_ROLE_MAPS))]
        if _match(matcher, roles, stream):
            moved = 0
            for point in range(TABLE_SIZE):
                out[point] = matcher.images[point] if point < 3 * ROLE and matcher.is_image[point] else point
                moved += out[point] != point
            if moved:
                return True
    return False
