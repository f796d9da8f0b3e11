"""The client's side of `spectrum`: the whole archive, and the sample of it that each unit gets."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa

from magicseeds.core.spectra.archive import Archive, sorted_keys
from magicseeds.core.spectra.draws import Draws
from magicseeds.core.spectra.goal import Goal
from magicseeds.core.stats import mixed_seed

from ...engine.rounds import Frontier
from .result import PAIRS, SpectrumResult, published_spectrum
from .rows import as_archive, as_rows
from .schedule import rounds_of

_SAMPLE_SIZE = 256  # it defines stored blocks, so never retune it


class SpectrumFrontier(Frontier[SpectrumResult]):
    """The units of the user's squares come first, and are a round of their own."""

    def __init__(self, goal: Goal, squares: int, random_seed: int, start_units: int) -> None:
        self._goal, self._random_seed, self._archive, self._units = goal, random_seed, Archive(), 0
        rounds = rounds_of(goal, squares)
        self._ends = list(accumulate(map(len, rounds), initial=start_units))
        self._done = [0] * start_units + list(accumulate((size for sizes in rounds for size in sizes), initial=0))

    def absorb(self, rows: pa.Table) -> None:
        """It takes the rows of any whole units, as far as each is the next."""
        units = rows["unit"].to_numpy()
        for first, end in pairwise(np.flatnonzero(np.diff(units, prepend=-1, append=-1)).tolist()):
            if units[first] == self._units:
                self._archive.add(as_archive(rows[first:end], self._goal.order))
                self._units += 1

    def replay(self, pieces: Iterable[pa.Table]) -> None:
        """Absorbs stored rows. A block may come in several pieces, and all of a long run's need not fit in memory."""
        held = list[pa.Table]()
        for piece in filter(len, pieces):
            if held and piece["unit"][0] != held[-1]["unit"][-1]:
                self.absorb(pa.concat_tables(held))
                held.clear()
            held.append(piece)
        if held:
            self.absorb(pa.concat_tables(held))

    def _round_end(self) -> int:
        return next((end for end in self._ends if end > self._units), self._units)

    def next_round(self) -> list[pa.Table]:
        draws, end = Draws(mixed_seed(self._random_seed, -1, self._units)), self._round_end()
        return [as_rows(unit, self._archive.sample(_SAMPLE_SIZE, draws)) for unit in range(self._units, end)]

    def is_over(self) -> bool:
        return self._units == self._ends[-1]

    def found(self) -> int:
        return int(self._archive.visits.sum())

    def values(self) -> int:
        return len(self._archive.seeds)

    def _is_in_source(self) -> bool:
        return self._units < self._ends[0]

    def fraction_done(self, of_round: float = 0) -> float | None:
        """The source's round evaluates no squares of the budget, so it shows its own progress."""
        if self._is_in_source():
            return None
        before, after = self._done[self._units], self._done[self._round_end()]
        return (before + of_round * (after - before)) / self._done[-1]

    def note(self) -> str:
        if self._is_in_source():
            return "finding the source's values"
        seeds = self._archive.seeds
        return f"{len(seeds):,} values from {min(seeds):,} to {max(seeds):,}" if seeds else "no value yet"

    def _pairs(self) -> pa.Table:
        rows = as_rows(0, Archive(seeds=self._archive.seeds, mates=self._archive.mates))
        return pa.table(rows.select(["number", "square", "mate"]).combine_chunks().columns, schema=PAIRS)

    def tables(self) -> dict[str, pa.Table]:
        return {"spectrum": self._pairs().drop_columns("mate")}

    def result(self, finished: bool) -> SpectrumResult:
        values = sorted_keys(self._archive.seeds).tolist()
        return SpectrumResult(
            complete=finished,
            fraction_done=self.fraction_done() or 0.0,
            order=self._goal.order,
            property=self._goal.property,
            with_mate=self._goal.with_mate,
            values=len(values),
            least=min(values, default=None),
            most=max(values, default=None),
            squares=self.found(),
            published=published_spectrum(self._goal),
        )._with_pairs(self._pairs())
