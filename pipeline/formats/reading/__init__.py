"""Reads squares from files in many formats, which docs/squares.md lists.

`reader` passes a text file through these modules in turn:

1. `text` decodes it into blocks of lines. `fast_path` converts a block of plain squares at once.
2. `dialects` rewrites the syntax of one program, such as LaTeX, as plain rows. `symbols` numbers a square of words.
3. `lines` parses each line into `items`: rows, titles, comments and so on.
4. `assembly` groups the rows into squares, in the one of the `layouts` that the `heuristics` score highest.
5. `symbols` and `values` convert the squares to arrays.

`json_format` replaces steps 2 to 4 for JSON, and `headers` and `tables` do so for a table with a column of squares.
`containers` and `grids` open the formats that need a library, and `diagnostics` refuses ambiguous input. Throughout:

- A *packed* row or square has one character for each cell and no separators, such as 0231.
- A *flat* square has all its n² cells on one line or in one list.
- A *hole* is an empty cell of a partial square.
- A *paragraph* is a sequence of rows with no other line between them.
- A square is *plausible* if it is Latin or magic, apart from a few typos.
"""
