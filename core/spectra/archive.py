"""What a search knows, and the choice of the squares to walk on from."""

from dataclasses import dataclass, field

import numpy as np

from .draws import Draws

_CROWD_WIDTH = 100  # a key's crowd is the visits to the keys within 1 / _CROWD_WIDTH of it, and to its neighbours


def _no_numbers() -> np.ndarray:
    return np.empty(0, np.int64)


@dataclass
class Archive:
    """All that is known, or a sample of it for a unit to start from, or what a unit has added.

    Attributes:
        elites: A Latin square for each key.
        seeds: A seed for each value.
        mates: A mate of each of those, if the seeds must have one.
        keys, visits: The keys that squares have had, ascending, and how many squares had each.
        values: In a sample, all the values that have a seed.
    """

    elites: dict[int, np.ndarray] = field(default_factory=dict)
    seeds: dict[int, np.ndarray] = field(default_factory=dict)
    mates: dict[int, np.ndarray] = field(default_factory=dict)
    keys: np.ndarray = field(default_factory=_no_numbers)
    visits: np.ndarray = field(default_factory=_no_numbers)
    values: np.ndarray = field(default_factory=_no_numbers)

    def add(self, found: "Archive") -> None:
        """Takes in what a unit found. A value keeps its first seed, but a key gets its latest square, for variety."""
        self.elites |= found.elites
        self.seeds |= {value: seed for value, seed in found.seeds.items() if value not in self.seeds}
        self.mates |= {value: mate for value, mate in found.mates.items() if value not in self.mates}
        keys = np.union1d(self.keys, found.keys)
        visits = np.zeros(len(keys), np.int64)
        for part in (self, found):
            visits[keys.searchsorted(part.keys)] += part.visits
        self.keys, self.visits = keys, visits

    def sample(self, size: int, draws: Draws) -> "Archive":
        """Returns all the visits and values, with up to `size` each of the elites and the seeds."""
        keys, values = sorted_keys(self.elites), sorted_keys(self.seeds)
        share = size // 4
        parents = [
            *rarely_visited(keys, self.keys, self.visits, 2 * share, draws),
            *least_crowded(keys, self.keys, self.visits, share, draws),
            *near_the_ends(keys, share, draws),
        ]
        records = [*near_the_ends(values, 2 * share, draws), *beside_gaps(values, 2 * share, draws)]
        elites, seeds = {key: self.elites[key] for key in parents}, {value: self.seeds[value] for value in records}
        return Archive(elites, seeds, keys=self.keys, visits=self.visits, values=values)


def sorted_keys(squares: dict[int, np.ndarray]) -> np.ndarray:
    return np.sort(np.fromiter(squares, np.int64, len(squares)))


def _weighted(numbers: np.ndarray, weights: np.ndarray, count: int, draws: Draws) -> list[int]:
    """Draws with replacement. There are no draws from no numbers."""
    if len(numbers) == 0:
        return []
    totals = weights.cumsum()
    return list(numbers[totals.searchsorted(draws.fractions(count) * totals[-1])].tolist())


def rarely_visited(among: np.ndarray, keys: np.ndarray, visits: np.ndarray, count: int, draws: Draws) -> list[int]:
    """Draws keys with few visits. Those are where a walk is likeliest to meet a new one."""
    rarity = 1 / visits[keys.searchsorted(among)]
    return _weighted(among, rarity * rarity, count, draws)


def least_crowded(among: np.ndarray, keys: np.ndarray, visits: np.ndarray, count: int, draws: Draws) -> list[int]:
    """Draws keys from the stretches of the spectrum that have had few visits."""
    totals, reach = np.concatenate([[0], visits.cumsum()]), among // _CROWD_WIDTH + 1
    rarity = 1 / (totals[keys.searchsorted(among + reach, "right")] - totals[keys.searchsorted(among - reach)])
    return _weighted(among, rarity * rarity, count, draws)


def near_the_ends(numbers: np.ndarray, count: int, draws: Draws) -> list[int]:
    """Draws from ascending numbers, with a chance that falls with the rank from the nearer end."""
    ranks = np.arange(len(numbers))
    nearness = 1 / (np.minimum(ranks, ranks[::-1]) + 3)
    return _weighted(numbers, nearness * nearness, count, draws)


def beside_gaps(numbers: np.ndarray, count: int, draws: Draws) -> list[int]:
    """Draws from ascending numbers, and prefers those whose neighbours are far away."""
    padded = np.concatenate([numbers[:1] - 1, numbers, numbers[-1:] + 1])
    return _weighted(numbers, np.minimum(padded[2:] - padded[:-2], 20) - 1.5, count, draws)
