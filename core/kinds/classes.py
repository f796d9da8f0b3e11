"""Main classes, for the kinds that only some moves keep. A class counts if any of its seeds is of the kind."""

from collections.abc import Generator, Iterator
from math import gcd

import numpy as np

from ..squares.fillings import anti_diagonal_images, anti_diagonals, filling_keys
from ..squares.main_classes import main_classes, representatives
from ..squares.symmetry import EVERY_VIEW, moves, normalize
from .table import KINDS, Kind, mirror, transpose

_IMAGES_AT_ONCE = 100_000


def kind_representatives(kind: Kind, seeds: np.ndarray) -> Generator[None, None, tuple[np.ndarray, np.ndarray]]:
    """Returns those of the seeds that stand for their main classes, and how many seeds of the kind each class has.

    On a torus it takes all the seeds of the kind, sorted. Otherwise it takes any that have one filling, which must be
    the least of its class under the moves that keep the kind.
    """
    if kind.on_a_torus:
        canonical, _ = yield from main_classes(seeds)
        _, firsts, sizes = np.unique(canonical, axis=0, return_index=True, return_counts=True)
        return seeds[np.sort(firsts)], sizes[firsts.argsort()]
    if kind.is_kept_by_every_move:
        return (yield from representatives(seeds))
    in_every_view = kind.holds(mirror(seeds)) & kind.holds(transpose(seeds))
    keys = filling_keys(anti_diagonal_images(anti_diagonals(seeds[0])))
    found = [(yield from representatives(seeds[~in_every_view], kind.views))]
    if keys[0] == keys.min():  # otherwise a lesser filling has these classes
        found.append((yield from representatives(seeds[in_every_view])))
    kept, sizes = zip(*found, strict=True)
    return np.concatenate(kept), np.concatenate(sizes)


def views_of_class(seeds: np.ndarray, names: list[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Finds normalized seeds of each seed's class that between them have these kinds in every way that the class has.

    It yields the places of a few seeds at a time, and their images, of shape (k, images, n, n). Each seed's first image
    is itself.
    """
    count, order, _ = seeds.shape
    chosen = moves(order)
    if not (any(KINDS[name].on_a_torus for name in names) and gcd(order, 6) == 1):  # no other order has such seeds
        chosen = chosen[:: len(chosen) // len(EVERY_VIEW)]
    size = max(_IMAGES_AT_ONCE // len(chosen), 1)
    for places in np.split(np.arange(count), range(size, count, size)):
        images = seeds[places].reshape(len(places), -1)[:, chosen].reshape(-1, order, order)
        yield places, normalize(images).reshape(len(places), -1, order, order)
