"""Reads squares from people's files. docs/squares.md lists the forms.

A file goes through these steps: `text` decodes it, a dialect cuts away what is particular to one program, `lines` says
what each line holds, `sheets` settles what blank fields mean, the layouts put rows together into squares, and `values`
makes arrays of those. `reader` has the table of all forms, and runs the steps.
"""
