"""Reads squares from people's files. docs/squares.md lists the forms.

A file goes through these steps: `text` decodes it, a dialect cuts away what is particular to one program, `plain` and
`lines` say what each line holds, `sheets` settles what blank fields mean, `assembly` puts rows together by the
`layouts`, and `values` makes arrays. `reader` has the table of all forms, and runs the steps.
"""
