"""The settings of Sphinx, which `make docs` runs.

The source folder is the repository's root, so a relative link means the same on the site as in plain Markdown: one to
the changelog leads to its page, and one to any other file downloads a copy. The pages hold no syntax of Sphinx, so the
navigation and the generated references are appended to them here.
"""

import re
import sys
from importlib.metadata import version as installed_version
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

sys.path.insert(0, str(Path(__file__).parent))

project = "magicseeds"
release = installed_version(project)
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "sphinx_click",
    "api_pages",
]

root_doc = "docs/index"
include_patterns = ["*.md", "docs/**", "tests/released/README.md"]
exclude_patterns = [".*", "build", "results", "runs"]
myst_heading_anchors = 4
highlight_language = "text"
smartquotes = False  # it would turn --flag into a dash
default_role = "literal"  # a docstring quotes code in single backticks

autodoc_typehints = "none"  # api_pages.py adds them
autodoc_member_order = "groupwise"
autosummary_generate = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"{project} {release}"
html_static_path = ["static"]
html_extra_path = ["index.html"]  # it leads to the home page
html_css_files = ["site.css"]
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_show_search_summary = False  # it fetches each page, which a browser forbids under file://

NAVIGATION = {
    "Start": ["Overview </README>", "tutorial-cluster", "tutorial-dataset", "tutorial-sweep"],
    "Guides": [
        "python",
        "datasets",
        "sampling",
        "kinds",
        "oeis",
        "magic",
        "all-magic",
        "hunting",
        "graph",
        "spectra",
        "loubere",
        "cluster",
    ],
    "Results": ["results", "order10", "benchmarks"],
    "Reference": ["reference", "commands", "api", "squares", "store", "guarantees", "security", "glossary"],
    "Algorithms": ["backtracking", "halves", "quarters", "folding", "estimates"],
    "Project": ["design", "/CONTRIBUTING", "/tests/released/README", "/CHANGELOG"],
}
COMMANDS = """
```{eval-rst}
.. click:: magicseeds.pipeline.cli.program:magicseeds
   :prog: magicseeds
   :nested: full
```
"""


def append_directives(app: Sphinx, page: str, source: list[str]) -> None:
    if page == root_doc:
        for caption, pages in NAVIGATION.items():
            source[0] += "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```\n"])
    elif page == "docs/commands":
        source[0] += COMMANDS


def polish(app: Sphinx, tree: nodes.document) -> None:
    """Lets digests and the names of tests break in a table, and gives each argument's text a real dash."""
    for code in tree.findall(nodes.literal):
        if re.fullmatch(r"test_\w+|[0-9a-f]{64}", code.astext()):
            code["classes"].append("breakable")
    for text in [*tree.findall(nodes.Text)]:
        if text == " -- ":
            text.parent.replace(text, nodes.Text(" – "))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", polish)
    app.connect("source-read", append_directives)
