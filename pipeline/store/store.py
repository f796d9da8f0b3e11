"""A run in a folder. There is one way to write: stage a whole file, then move it into place."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, takewhile

import pyarrow as pa

from ..errors import RunError
from . import blockfile, layout
from .folder import Folder
from .manifest import Damaged, Manifest
from .record import Maker, Record, Staged, UnitRows
from .survey import Problem, Survey

CHECKED_WHOLE = 256 * 2**20  # a survey checks every byte of a count, and of a dataset up to this size


class Store:
    def __init__(self, folder: Folder, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.job, self.plan = manifest.job, manifest.plan
        self._manifest_json = manifest.to_json()

    def file_of(self, block: int) -> str:
        return layout.block_file(self.job.table, block)

    def begin(self) -> None:
        """Writes the manifest, unless it is there."""
        if self.folder.read(layout.MANIFEST) is None:
            self.put(layout.MANIFEST, self.manifest.to_bytes())

    def put(self, name: str, content: bytes) -> None:
        staged = layout.staged_file(name)
        self.folder.write(staged, content)
        self._move_into_place(staged, name)

    def _move_into_place(self, staged: str, name: str) -> None:
        try:
            self.folder.move(staged, name)
        except RunError:  # another writer of the same file may have finished it, and tidied ours away
            if self.folder.read(staged, last=1) is not None or self.folder.read(name, last=1) is None:
                raise

    def set_aside(self, name: str) -> None:
        try:
            self.folder.move(name, layout.set_aside_file(name))
        except RunError:  # another part may have found the same damage
            if self.folder.read(name, last=1) is not None:
                raise

    def tidy(self, survey: Survey) -> None:
        """Removes the staged files that nobody can still need: killed and overtaken writers leave them."""
        for name in self.folder.sizes(layout.STAGING):
            if layout.staged_block(name) in survey.finished or survey.totals().complete:
                self.folder.remove(f"{layout.STAGING}/{name}")

    def stage(self, block: int, pieces: Iterable[pa.Table], maker: Maker) -> Staged:
        """On a worker: writes a dataset's block aside."""
        if self.folder.read(layout.MANIFEST) is None:
            raise RunError(
                f"the worker on {maker.host} cannot see {self.folder.location}: "
                "this job needs storage that the client and the workers share"
            )
        tally: Counter[str] = Counter()

        def tallied() -> Iterator[pa.Table]:
            for piece in pieces:
                tally.update(self.job.tally(piece))
                yield piece

        def record() -> Record:
            last = not self.job.has_unit(block + 1)
            manifest, rows = self._manifest_json, [tally["rows"]]
            return Record(manifest, block, [block], rows, [0], [maker], tally, time.time(), last=last)

        name = layout.staged_file(self.file_of(block))
        self.folder.write(name, blockfile.encode(self.job.schema(), tallied(), record))
        return Staged(block, name, tally)

    def publish(self, staged: Staged) -> None:
        self._move_into_place(staged.name, self.file_of(staged.block))

    def extend(self, block: int, new_units: dict[int, UnitRows]) -> None:
        """Adds units to a count's block. A unit that it has already stays as it is."""
        try:
            done = new_units | self.read_units(block)
        except Damaged:
            self.set_aside(self.file_of(block))
            done = new_units
        self._write_units(block, done)

    def drop(self, block: int, units: set[int] | None) -> None:
        """Sets a block's file aside. Given its bad units, it keeps the others."""
        good = (
            {} if units is None else {unit: rows for unit, rows in self.read_units(block).items() if unit not in units}
        )
        self.set_aside(self.file_of(block))
        if good:
            self._write_units(block, good)

    def _write_units(self, block: int, done: dict[int, UnitRows]) -> None:
        units = sorted(done)
        rows = pa.concat_tables([done[unit].rows for unit in units]).combine_chunks()
        makers = {maker: place for place, maker in enumerate(sorted({maker for _, maker in done.values()}))}
        record = Record(
            manifest=self._manifest_json,
            block=block,
            units=units,
            unit_rows=[done[unit].rows.num_rows for unit in units],
            unit_makers=[makers[done[unit].maker] for unit in units],
            makers=list(makers),
            tally=self.job.tally(rows),
            written=time.time(),
        )
        front = list(takewhile(done.__contains__, self.plan.units_of(block)))
        if len(front) < len(units):
            record.front = {**self.job.tally(rows.slice(0, sum(record.unit_rows[: len(front)]))), "units": len(front)}
        self.put(self.file_of(block), blockfile.encode(self.job.schema(), [rows], lambda: record))

    def read_units(self, block: int) -> dict[int, UnitRows]:
        content = self.folder.read(self.file_of(block))
        if content is None:
            return {}
        record, rows = self.checked_record(block, content), blockfile.read_rows(content)
        starts = accumulate(record.unit_rows, initial=0)
        return {
            unit: UnitRows(rows.slice(start, size), record.makers[maker])
            for unit, start, size, maker in zip(
                record.units, starts, record.unit_rows, record.unit_makers, strict=False
            )
        }

    def read_rows(self, blocks: Iterable[int], columns: list[str] | None = None) -> Iterator[pa.Table]:
        """The blocks' rows, in pieces of bounded size."""
        for block in blocks:
            content = self.folder.read(self.file_of(block)) or b""
            try:
                self.checked_record(block, content)
            except Damaged as damage:
                raise RunError(f"{self.file_of(block)} in {self.folder.location} is damaged: {damage}") from None
            yield from blockfile.read_pieces(content, columns)

    def put_report(self, page: str) -> str:
        self.put(layout.REPORT, page.encode(errors="replace"))
        return f"{self.folder.location.rstrip('/')}/{layout.REPORT}"

    def read_record(self, block: int, check_every_byte: bool) -> Record:
        name = self.file_of(block)
        if check_every_byte:
            return self.checked_record(block, self.folder.read(name) or b"")
        size = blockfile.footer_size(self.folder.read(name, last=blockfile.TRAILER) or b"")
        return self._own(block, blockfile.read_record(self.folder.read(name, last=size) or b""))

    def checked_record(self, block: int, content: bytes) -> Record:
        blockfile.check(content)
        return self._own(block, blockfile.read_record(content))

    def _own(self, block: int, record: Record) -> Record:
        if record.manifest != self._manifest_json and Manifest.from_json(record.manifest) != self.manifest:
            raise Damaged("it belongs to another run")
        if record.block != block:
            raise Damaged(f"it is a copy of block {record.block}")
        return record

    def survey(self) -> Survey:
        survey, sizes = Survey(self.manifest), self.folder.sizes(self.job.table)
        survey.size = sum(sizes.values())
        check_every_byte = not self.job.is_dataset or survey.size <= CHECKED_WHOLE
        blocks = {name: layout.block_number(name) for name in sorted(sizes)}
        survey.strays = [
            Problem(f"{self.job.table}/{name}", "it is no block of this run") for name in blocks if blocks[name] is None
        ]
        numbers = [block for block in blocks.values() if block is not None]

        def read(block: int) -> Record | Damaged:
            try:
                return self.read_record(block, check_every_byte)
            except Damaged as damage:
                return damage

        with ThreadPoolExecutor(self.folder.readers) as pool:
            for block, record in zip(numbers, pool.map(read, numbers), strict=True):
                if isinstance(record, Damaged):
                    survey.damaged.append(Problem(self.file_of(block), str(record)))
                    survey.rows[block] = 0
                else:
                    survey.add(record)
        return survey
