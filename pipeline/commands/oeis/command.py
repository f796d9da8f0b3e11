"""The function `oeis`, which computes the terms of a sequence and compares them with the published ones."""

import re
import unicodedata
from collections.abc import Callable
from numbers import Integral
from typing import Unpack, overload
from urllib.parse import unquote

import numpy as np

from magicseeds.core.published import SEQUENCES
from magicseeds.core.squares.symmetry import normalize_first_row

from ... import checks
from ...errors import InputError
from ...options import RunOptions, Settings, with_options
from .bounds import bounds_of
from .results import OeisResult, OeisSequence, OeisSequences, OeisTerm
from .subsets import Request
from .table import DISPUTED, STORED, TABLE, UNSUPPORTED

# A number alone, or an A-number or a b-file's name anywhere in the text. U+0430 is Cyrillic, and looks like "a".
_NUMBER = re.compile(r"(?:^(?=[0-9]+$)|(?<![a-z0-9])[ab\u0430][ -]?)0*([0-9]{1,6})(?![0-9])")


def _checked_id(sequence: object) -> str:
    """Returns the A-number of a supported sequence, given as people type it."""
    text = str(sequence) if isinstance(sequence, str | Integral) else ""
    numbers = set(_NUMBER.findall(unicodedata.normalize("NFKC", unquote(text)).strip().lower()))
    if len(numbers) != 1:
        raise InputError(f"`sequence` must be one A-number, such as A274171, or its URL, not {sequence!r}")
    name = f"A{int(numbers.pop()):06}"
    for subject, names in UNSUPPORTED.items():
        if name in names.split():
            raise InputError(f"{name} is about {subject}, which magicseeds cannot compute")
    if name not in TABLE:
        raise InputError(f"magicseeds cannot compute {name}: oeis without a sequence lists those that it can")
    return name


def _checked_indices(name: str, to: object) -> range:
    row, published = TABLE[name], SEQUENCES[name]
    if to is None:
        return published.indices_to(row.default_order)
    indices = published.indices_to(checks.integer("to", to, 0))
    if not indices or published.order_of(indices[-1]) > row.highest_order:
        first = published.order_of(published.offset)
        raise InputError(f"`to` must be an order from {first} to {row.highest_order} for {name}, not {to}")
    return indices


def _listing() -> OeisSequences:
    return OeisSequences(
        OeisSequence(
            name,
            row.rule.name,
            SEQUENCES[name].formula,
            SEQUENCES[name].offset,
            row.default_order,
            row.highest_order,
            max(SEQUENCES[name].values),
        )
        for name, row in sorted(TABLE.items())
    )


def _as_in_the_oeis(seed: np.ndarray) -> np.ndarray:
    return np.asarray(normalize_first_row(seed[None])[0], np.int64)


def _term(name: str, index: int, request: Request) -> OeisTerm:
    value, square, spectrum = TABLE[name].rule.compute(request)
    published = SEQUENCES[name].values.get(request.order)
    return OeisTerm(
        index,
        request.order,
        value,
        published,
        None if square is None else _as_in_the_oeis(square),
        None if spectrum is None else {each: _as_in_the_oeis(spectrum[each]) for each in sorted(spectrum)},
        DISPUTED.get((name, request.order)) if value != published else None,
        STORED.get(name, {}).get(request.order),
    )


def _stored_terms(name: str) -> dict[int, OeisTerm]:
    """Returns a sequence's stored terms, by order. Each says that it was not computed."""
    terms = {}
    for order, value in STORED.get(name, {}).items():
        index = SEQUENCES[name].indices_to(order)[-1]
        terms[order] = OeisTerm(index, order, value, published=None, stored=value, computed=False)
    return terms


def check_arguments(sequence: object, to: object, bfile: object, squares: object) -> tuple[str, range]:
    """Returns a sequence's A-number and the indices to compute, or raises InputError. It computes nothing."""
    name = _checked_id(sequence)
    if checks.boolean("bfile", bfile) & checks.boolean("squares", squares):
        raise InputError("give either `bfile` or `squares`: a b-file holds only the terms")
    if squares and not TABLE[name].rule.has_squares:
        raise InputError(f"`squares` shows the seeds of an extreme value or a spectrum, and {name} is a count")
    return name, _checked_indices(name, to)


def compute_sequence(
    sequence: object,
    to: int | None,
    bfile: bool,
    squares: bool,
    on_line: Callable[[str], object],
    **options: Unpack[RunOptions],
) -> OeisResult:
    """Computes a sequence. Each line of its text, up to the verdict, goes to `on_line` as soon as it is known."""
    name, indices = check_arguments(sequence, to, bfile, squares)
    row, published, settings = TABLE[name], SEQUENCES[name], Settings(**options)
    if settings.parts > 1:
        raise InputError("`part` cannot go with oeis: a term needs all of its run")
    stored = _stored_terms(name)
    later = [term for term in stored.values() if term.n > indices[-1]]
    heading = name, row.rule.name, published.formula, published.offset, row.highest_order
    result = OeisResult(*heading, [], later, bfile, squares, bounds_of(name))
    for line in result._heading():
        on_line(line)
    for index in indices:
        order = published.order_of(index)
        if order <= row.default_order:  # not worth a folder or a cluster
            here = {"workers": settings.workers, "progress": settings.progress}
            term = _term(name, index, Request(order, options=here))
        elif order in stored and settings.out is None:
            term = stored[order]
        else:
            term = _term(name, index, Request(order, settings.out, options))
        result.terms.append(term)
        for line in result._lines_of(term):
            on_line(line)
    return result


@overload
def oeis(sequence: None = None, **options: Unpack[RunOptions]) -> OeisSequences: ...
@overload
def oeis(
    sequence: str | int,
    *,
    to: int | None = None,
    bfile: bool = False,
    squares: bool = False,
    **options: Unpack[RunOptions],
) -> OeisResult: ...
@with_options
def oeis(
    sequence: str | int | None = None,
    *,
    to: int | None = None,
    bfile: bool = False,
    squares: bool = False,
    **options: Unpack[RunOptions],
) -> OeisResult | OeisSequences:
    """Computes the terms of an OEIS sequence and compares them with the published ones, or lists the sequences.

    `out` and the options for a cluster apply only to the terms past the default order. Each of their jobs is stored in
    its own folder below `out`. `part` is refused.

    Some unpublished terms are stored by us (docs/results.md). Past the default order, such a term is given as stored,
    with `computed` false. With `out` it is computed again, and compared with the stored one. Past the exact terms
    of an extreme value or the size of a spectrum, `bounds` has the published bounds and ours.

    Args:
        sequence: An A-number, such as "A274171" or 274171, or its URL. Leave it out for the list.
        to: The last order, which need not be the index n. By default it stops before a term that would take over
            about ten seconds.
        bfile: Make the result's text an OEIS b-file.
        squares: Show in that text a seed that attains each extreme value, or each value of a spectrum.

    Returns:
        A result with `terms`, `values`, `agrees` and `to_bfile()`. A disagreement raises no error, so test `agrees`.
        Without a sequence, a list of those that it can compute, which has `to_pandas()` too.

    Example:
        >>> oeis("A274171", to=7)
        OeisResult(id='A274171', values=[1, 0, 0, 2, 8, 128, 171200], agrees=True)
        >>> oeis("A287649", to=6).to_bfile()
        '1 0\\n2 2\\n3 64\\n'
    """
    if sequence is not None:
        return compute_sequence(sequence, to, bfile, squares, lambda line: None, **options)
    for keyword, is_given in (("to", to is not None), ("bfile", bfile), ("squares", squares)):
        if is_given:
            raise InputError(f"`{keyword}` needs a sequence, such as A274171")
    return _listing()
