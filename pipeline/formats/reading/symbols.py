"""Numbers the symbols that are letters or words. Symbols that differ as typed never get the same number."""

import re
from collections.abc import Callable, Collection, Iterable
from itertools import filterfalse, islice, tee
from math import isqrt

from .cells import HOLE, LETTERS, TABLE_RULE, WORD, are_cells, as_rows, is_latin, is_packed_row, parse_cell
from .items import RawSquare
from .text import Lines

_PLAIN_CELLS = re.compile(r"[0-9\s,;]*+(?:\b[a-zA-Z]\b[0-9\s,;]*+)*+")
_BLANK_OR_RULE = re.compile(rf"[\s|,;]*+|{TABLE_RULE.pattern}")
_WORD, _CHARACTER = re.compile(f"({WORD.pattern})"), re.compile(r"([^\s\"'])")
_PHRASE = re.compile(rf"({WORD.pattern}(?: {WORD.pattern})*)")
_MAX_LABELS = 2  # words beside a row
_MAX_GAP = 4  # lines from one row to the next


def natural_order(word: str) -> list[tuple[str, int]]:
    """Returns a sort key by which a9 comes before a10."""
    return [(letters, int(digits or -1)) for letters, digits in re.findall(r"([^0-9]*)([0-9]{0,18})", word)]


def _alphabetical_numbers(symbols: Collection[str]) -> dict[str, str]:
    """Numbers symbols from 0. Capitals come first if case alone tells two symbols apart."""
    key = str if len(set(map(str.lower, symbols))) < len(symbols) else str.lower
    ordered = sorted(symbols, key=lambda symbol: (natural_order(key(symbol)), symbol))
    return {symbol: str(number) for number, symbol in enumerate(ordered)}


def _standard_numbers(symbols: Collection[str], order: int) -> tuple[dict[str, str], bool]:
    """Returns each symbol as a number or HOLE, and whether a is 0 rather than 10. ValueError says why it cannot."""
    cells = {symbol: parse_cell(symbol) for symbol in sorted(symbols)}
    has_digits = any(cell and cell[-1].isdigit() and cell != "-1" for cell in cells.values())
    numbers = dict[str, str]()
    for symbol, cell in cells.items():
        if cell is None or not (cell.isascii() or cell in LETTERS):
            raise ValueError(f"{symbol[:40]!r} is not a symbol" if cell is None else "only some cells hold a pair")
        if cell in LETTERS:
            cell = str(LETTERS[cell] + 10 * has_digits)
            if int(cell) >= order + has_digits:  # digits may start at 1
                advice = f"if it is an empty cell, give `empty='{symbol}'`"
                raise ValueError(f"the letter {symbol!r} is not a symbol of order {order}; {advice}")
            if clash := next((other for other, number in numbers.items() if number == cell), None):
                raise ValueError(f"{clash!r} and {symbol!r} may be one symbol or two: write them alike, or apart")
        numbers[symbol] = cell or HOLE
    return numbers, not has_digits and not LETTERS.keys().isdisjoint(symbols)


def with_numbers(square: RawSquare) -> RawSquare:
    """Replaces a square's symbols with numbers. If it is Latin as typed, they may be anything."""
    cells, symbols, order = list(square.cells), set(square.cells), isqrt(len(square.cells))
    try:
        numbers, is_renamed = _standard_numbers(symbols, order)
        if len(set(numbers.values())) == len(symbols) or not is_latin(as_rows(cells)):
            return RawSquare(square.location, [numbers[cell] for cell in cells], None, is_renamed)
    except ValueError as error:
        if not is_latin(as_rows(cells)):
            return RawSquare(square.location, error=str(error))
    numbers = _alphabetical_numbers(symbols)
    return RawSquare(square.location, [numbers[cell] for cell in cells], None, is_renamed=True)


def _symbol_pattern(line: str) -> re.Pattern[str]:
    """Returns the pattern of a line's symbols. They may hold spaces if something else separates them."""
    if re.search(r"[\t,;|]", line.strip(" \t,;|")):
        return _PHRASE
    return _CHARACTER if WORD.fullmatch(line.strip(" \"'")) else _WORD


def _vocabulary(first: str, later: Iterable[str]) -> set[str]:
    """Returns the n symbols of a Latin square that starts at this line: n lines must be made of them."""
    top, rows = _symbol_pattern(first).findall(first), (_symbol_pattern(line).findall(line) for line in later)
    if len(top) - len(set(top)) > _MAX_LABELS:
        return set()
    second = next(rows, [])
    words = set(top) & set(second) - {one for one, other in zip(top, second, strict=False) if one == other}
    has_labels = len(words) > 2 and _symbol_pattern(first) is not _CHARACTER
    if len(words) < max(2, max(len(top), len(second)) - _MAX_LABELS * has_labels):
        return set()
    are_full = [sum(map(words.__contains__, row)) >= len(words) for row in islice(rows, len(words) - 2)]
    return words if sum(are_full) == len(words) - 2 else set()


def number_words(lines: Lines, empty: str | None, on_found: Callable[[], object]) -> Lines:
    """Replaces the symbols of each Latin square of words or signs with numbers, before the parser can mistake them."""
    [lines] = tee(lines, 1)  # a further tee of it looks ahead without consuming
    numbers, rows_left = dict[str, str](), 0
    for lineno, line in lines:
        if not rows_left and not _PLAIN_CELLS.fullmatch(line) and not _BLANK_OR_RULE.fullmatch(line):
            ahead = (text for _, text in islice(tee(lines)[1], _MAX_GAP * len(line)))
            words = _vocabulary(line, filterfalse(_BLANK_OR_RULE.fullmatch, ahead))
            is_split = _symbol_pattern(line) is not _CHARACTER or is_packed_row(line.strip(" \"'"))
            if words and empty not in words and not (is_split and are_cells(words)):
                numbers, rows_left = _alphabetical_numbers(words), len(words)
                on_found()
        if rows_left and not _BLANK_OR_RULE.fullmatch(line):
            space = " " if (pattern := _symbol_pattern(line)) is _CHARACTER else ""
            line, rows_left = space.join(numbers.get(piece, piece) for piece in pattern.split(line)), rows_left - 1
        yield lineno, line
