"""Writes squares in the formats that people and programs use, to test the reader."""

import json

import numpy as np
import pandas as pd

LETTERS, GREEK = "abcdefghijklmnopqrstuvwxyz", "αβγδεζηθικλμνξοπρστυφχψω"

WORDS = [
    "barley",
    "beet",
    "clover",
    "flax",
    "hemp",
    "lentil",
    "maize",
    "millet",
    "oat",
    "pea",
    "rice",
    "rye",
    "wheat",
    "yam",
]


def joined(rows, between=" ", before="", after=""):
    return "".join(f"{before}{between.join(map(str, row))}{after}\n" for row in rows)


def labelled(rows, label, between=" "):
    return joined([[label.format(number), *row] for number, row in enumerate(rows, 1)], between)


def names(rows, pattern):
    return [pattern.format(number) for number in range(1, len(rows) + 1)]


def flat(rows):
    return [cell for row in rows for cell in row]


def packed(row):
    return "".join(np.base_repr(cell, 36) for cell in row)


def with_row_sums(rows, *sign):
    return [[*row, *sign, sum(row)] for row in rows]


def with_column_sums(rows):
    return [*rows, list(map(sum, zip(*rows, strict=True)))]


def in_words(rows):
    return [[WORDS[cell] for cell in row] for row in rows]


# Each takes the rows of one square and its number from 1. These work for any integers.
NUMBER_WRITERS = {
    "plain": lambda rows, number: joined(rows),
    "aligned": lambda rows, number: joined([[f"{cell:4}" for cell in row] for row in rows], ""),
    "double spaced": lambda rows, number: joined(rows, after="\n"),
    "csv": lambda rows, number: joined(rows, ","),
    "tsv with margins": lambda rows, number: joined(rows, "\t", "\t", "\t\t"),
    "quoted": lambda rows, number: joined(rows, '";"', '"', '"'),
    "floats": lambda rows, number: joined(rows, ".0,", after=".0"),
    "list": lambda rows, number: f"{rows}\n",
    "numpy": lambda rows, number: f"{np.array2string(np.array(rows), 1000)}\n",
    "notebook": lambda rows, number: f"In [{number}]: a\nOut[{number}]:\n{np.array_repr(np.array(rows), 1000)}\n",
    "braces": lambda rows, number: "{\n" + joined(rows, after=" ") + "}\n",
    "numbered": lambda rows, number: f"{number + 9}\n{joined(rows)}",
    "numbered in brackets": lambda rows, number: f"[{number}]\n{joined(rows)}",
    "mate": lambda rows, number: f"[mate#{number}]\n{joined(rows)}",
    "sized": lambda rows, number: f"{len(rows)} {len(rows)}\n{joined(rows)}",
    "gap": lambda rows, number: f"gap> Display(S[{number}]);\n[" + joined(rows, ", ", " [ ", " ],") + "]\n",
    "row labels": lambda rows, number: labelled(rows, "Row {}:"),
    "r": lambda rows, number: joined([names(rows, "[,{}]")]) + labelled(rows, "[{},]"),
    "r csv": lambda rows, number: joined([['""', *names(rows, '"V{}"')]], ",") + labelled(rows, '"{}"', ","),
    "pandas": lambda rows, number: pd.DataFrame(rows).to_string() + "\n",
    "pandas csv": lambda rows, number: pd.DataFrame(rows).to_csv(),
    "markdown": lambda rows, number: joined([names(rows, "c{}"), ["---"] * len(rows), *rows], " | ", "| ", " |"),
    "aligned markdown": lambda rows, number: joined(
        [rows[0], [(":-:", "--:", ":-")[k % 3] for k in range(len(rows))], *rows[1:]], "|", "|", "|"
    ),
    "savetxt": lambda rows, number: joined([[f"{cell:.18e}" for cell in row] for row in rows]),
    "pari": lambda rows, number: f"%{number} = [{joined(rows, ', ', after=';').replace(chr(10), ' ')[:-2]}]\n",
    "row sums": lambda rows, number: joined(with_row_sums(rows, "=")),
    "column sums": lambda rows, number: joined(with_column_sums(rows), "\t"),
    "border of sums": lambda rows, number: joined(with_column_sums(with_row_sums(rows)), ","),
    "latex": lambda rows, number: (
        "\\begin{array}{|c|c|}\n" + joined(rows, " & ", after=r" \\ \hline") + "\\end{array}\n"
    ),
    "flat": lambda rows, number: joined([flat(rows)]),
    "flat with an id": lambda rows, number: joined([[number, *flat(rows)]], ","),
    "flat list": lambda rows, number: f"{flat(rows)}\n",
    "triples": lambda rows, number: joined(
        [[(r, c, cell) for c, cell in enumerate(row)] for r, row in enumerate(rows)]
    ),
}
# These need one character for each cell, so they suit only Latin squares.
SYMBOL_WRITERS = {
    "packed": lambda rows, number: packed(flat(rows)) + "\n",
    "packed with columns": lambda rows, number: f"{number},{packed(flat(rows))},true\n",
    "packed rows": lambda rows, number: joined([[packed(row)] for row in rows]),
    "letters": lambda rows, number: joined([[LETTERS[cell].upper() for cell in row] for row in rows]),
    "words": lambda rows, number: joined(in_words(rows)),
    "words in a frame": lambda rows, number: pd.DataFrame(in_words(rows)).to_csv(),
    "packed letters": lambda rows, number: "".join(LETTERS[cell] for cell in flat(rows)) + "\n",
}


def _across(squares):
    return zip(*squares, strict=True)


def _paired(squares):
    return [list(zip(*rows, strict=True)) for rows in _across(squares)]


def _sage(squares):
    lines = [[f"[{' '.join(map(str, row))}]" for row in rows] for rows in _across(squares)]
    return "[\n" + joined(lines[:-1], "  ") + joined(lines[-1:], ", ") + "]\n"


def _wanless(squares):
    blocks = (joined([[LETTERS[cell] for cell in row] for row in rows], "") for rows in squares)
    return f"{len(squares[0])} {len(squares[0])} 2\n" + "\n".join(blocks)


# Each takes two Latin squares, and returns a whole file.
PAIR_WRITERS = {
    "side by side": lambda squares: joined(
        [[joined([row]).strip() for row in rows] for rows in _across(squares)], "    "
    ),
    "sheets side by side": lambda squares: joined([[*left, "", *right] for left, right in _across(squares)], ","),
    "packed side by side": lambda squares: joined([map(packed, rows) for rows in _across(squares)]),
    "sage": _sage,
    "tuples": lambda squares: joined(_paired(squares)),
    "greek": lambda squares: joined([[LETTERS[a].upper() + GREEK[b] for a, b in row] for row in _paired(squares)]),
    "orthogonal array": lambda squares: joined(
        [[r, c, *cell] for r, row in enumerate(_paired(squares)) for c, cell in enumerate(row)]
    ),
    "html": lambda squares: "".join(pd.DataFrame(rows).to_html() for rows in squares),
    "table": lambda squares: joined(
        [["id", "square"], *([f"no. {k}", packed(flat(rows))] for k, rows in enumerate(squares))], ","
    ),
    "wanless": _wanless,
    "json": lambda squares: json.dumps({"order": len(squares[0]), "found": [{"rows": rows} for rows in squares]}),
    "indented json": lambda squares: json.dumps(squares, indent=2),
    "json lines": lambda squares: "".join(json.dumps({"square": flat(rows)}) + "\n" for rows in squares),
}
