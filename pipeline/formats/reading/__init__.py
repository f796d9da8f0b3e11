"""Reads squares from files in many formats, which docs/squares.md lists.

`reader` passes a text file through these modules in turn:

1. `text` decodes it into lines.
2. `dialects` rewrites the syntax of one program, such as LaTeX, as plain rows.
3. `lines` parses each line into `items`: rows, titles, comments and so on.
4. `assembly` groups the rows into squares, by the best of the `layouts`. It refuses a reading that raises `doubts`.
5. `values` converts the squares to arrays.

`json_form` replaces steps 2 to 4 for JSON, and `headers` and `tables` do so for a table with a column of squares.
`containers` opens the formats that need a library, as text or as such tables. These terms are used throughout:

- A *packed* row or square has one character for each cell and no separators, such as 0231.
- A *flat* square has all its n² cells on one line or in one list.
- A *hole* is an empty cell of a partial square.
- A *paragraph* is a sequence of rows with no other line between them.
- A square is *plausible* if it is Latin or magic, apart from a few typos.
"""
