"""A Sphinx extension that documents `magicseeds.__all__`, with a page in docs/api/ for each function and class.

autodoc reads the docstrings. Left to itself it would show each overload with `**options` unexpanded, so it shows the
run-time signature without types, and this module puts each type beside its argument or attribute.
"""

import inspect
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from textwrap import indent
from typing import Any, get_args, get_origin, get_overloads

from sphinx.application import Sphinx
from sphinx.util.typing import stringify_annotation

import magicseeds
from magicseeds.pipeline.commands.sources import Source

NAMES = {name: getattr(magicseeds, name) for name in magicseeds.__all__}
CHOICES = {name: value for name, value in NAMES.items() if get_origin(value)}  # the aliases of `Literal`
PAGES = {name: value for name, value in NAMES.items() if name not in CHOICES}
ATTRIBUTES = re.compile(r"^Attributes:\n((?: .*\n?)+)", re.MULTILINE)
ENTRY = re.compile(r"^ {4}(\w+(?:, \w+)*): (.*(?:\n {8}.*)*)", re.MULTILINE)  # as in "rows, columns: Their text."
TRAILING_UNDERSCORE = re.compile(r"(?<=[a-z])_(?![\w`])")
SOURCE_TYPE = """
```{py:type} Source
:module: magicseeds
In these pages, any of [the ways to give squares](python.md#giving-squares). It is not a name to import.
```
"""


def type_text(annotation: Any) -> str:
    """Returns a type as Sphinx links it: our classes by their public names, and long unions by their aliases."""
    spell = partial(stringify_annotation, mode="smart", short_literals=True)
    text, aliases = spell(annotation), {spell(value): name for name, value in (CHOICES | {"Source": Source}).items()}
    for spelled in sorted(aliases, key=len, reverse=True):  # `Property` includes `Kind`
        text = text.replace(spelled, aliases[spelled])
    return re.sub(r"~?magicseeds[\w.]*\.", "", text)


def attribute_entries(cls: type) -> dict[str, str]:
    """Returns the text for each attribute, inherited ones too. Of several that share a text, the last one has it."""
    entries: dict[str, str] = {}
    ours = [base for base in cls.__mro__ if base.__module__.startswith("magicseeds")]
    for base in ours:
        for section in ATTRIBUTES.findall(inspect.cleandoc(base.__doc__ or "")):
            for group, text in ENTRY.findall(section):
                *others, last = group.split(", ")
                entries |= {name: "" for name in others if name not in entries}
                entries.setdefault(last, " ".join(text.split()))
    for name, member in inspect.getmembers(cls, lambda member: isinstance(member, property)):
        if member.__doc__ and not name.startswith("_"):
            entries.setdefault(name, " ".join(member.__doc__.split()))
    fields = [name for base in ours for name in inspect.get_annotations(base) if not name.startswith("_")]
    return entries | {name: "" for name in fields if name not in entries}


def attribute_type(cls: type, name: str) -> Any:
    for base in cls.__mro__:
        if name in (fields := inspect.get_annotations(base)):
            return fields[name]
        if isinstance(member := vars(base).get(name), property):
            return inspect.signature(member.fget).return_annotation
    return None


def class_lines(name: str, cls: type) -> Iterator[str]:
    if issubclass(cls, Exception):
        yield f".. autoexception:: {name}\n   :show-inheritance:"
        return
    is_built_by_users = "Args:" in cls.__doc__
    attributes = attribute_entries(cls)
    yield f".. autoclass:: {name}{'' if is_built_by_users else '()'}"
    yield f"   :members:\n   :inherited-members: list, tuple\n   :exclude-members: {', '.join(attributes)}"
    if bases := [f":class:`{base.__name__}`" for base in cls.__mro__[1:] if base in PAGES.values()]:
        yield f"\n   A subclass of {bases[0]}."
    for attribute, text in {} if is_built_by_users else attributes.items():
        yield f"\n   .. attribute:: {attribute}"
        if annotation := attribute_type(cls, attribute):
            yield f"      :type: {type_text(annotation)}"
        yield f"\n      {text}"


def write_pages(app: Sphinx) -> None:
    """Writes only the pages that changed, and removes those of names that are gone."""
    folder = Path(app.srcdir, "docs", "api")
    folder.mkdir(exist_ok=True)
    for page in folder.glob("*.rst"):
        if page.stem not in map(page_name, PAGES):
            page.unlink()
    for name, value in PAGES.items():
        body = class_lines(name, value) if inspect.isclass(value) else [f".. autofunction:: {name}"]
        text = "\n".join([name, "=" * len(name), "", ".. currentmodule:: magicseeds", "", *body, ""])
        page = folder / f"{page_name(name)}.rst"
        if not page.exists() or page.read_text("utf-8") != text:
            page.write_text(text, "utf-8")


def page_name(name: str) -> str:
    """Keeps `mates` and `Mates` apart on a file system that ignores case."""
    return f"class-{name}" if inspect.isclass(PAGES[name]) else name


def append_tables(app: Sphinx, page: str, source: list[str]) -> None:
    if page != "docs/api":
        return
    classes = [name for name, value in PAGES.items() if inspect.isclass(value)]
    for title, names in {"Functions": [name for name in PAGES if name not in classes], "Classes": classes}.items():
        listed = indent("\n".join(names), "   ")
        pages = "\n".join(f"api/{page_name(name)}" for name in names)
        source[0] += (
            f"\n## {title}\n\n```{{eval-rst}}\n.. currentmodule:: magicseeds\n\n"
            f".. autosummary::\n   :signatures: none\n\n{listed}\n```\n\n```{{toctree}}\n:hidden:\n{pages}\n```\n"
        )
    source[0] += "\n## Types\n"
    for name, value in CHOICES.items():
        values = ", ".join(f'`"{each}"`' for each in get_args(value))
        source[0] += f"\n```{{py:type}} {name}\n:module: magicseeds\nOne of {values}.\n```\n"
    source[0] += SOURCE_TYPE


def prepare(app: Sphinx, what: str, name: str, value: Any, options: Any, lines: list[str]) -> None:
    """Removes the section that `class_lines` replaces, links each mention of a page, and escapes as in source_."""
    text = TRAILING_UNDERSCORE.sub(r"\\_", ATTRIBUTES.sub("", "\n".join(lines)))
    lines[:] = re.sub(r"\bdocs/([\w-]+)\.md", r":doc:`/docs/\1`", text).split("\n")


def add_argument_types(app: Sphinx, what: str, name: str, value: Any, options: Any, lines: list[str]) -> None:
    """Adds a type to each field that napoleon has made of `Args`."""
    if what not in ("function", "method"):
        return
    parameters = inspect.signature(value).parameters
    for number, line in reversed([*enumerate(lines)]):
        if (field := re.match(r":param (\w+):", line)) and field[1] in parameters:
            lines.insert(number, f":type {field[1]}: {type_text(parameters[field[1]].annotation)}")


def add_return_type(
    app: Sphinx, what: str, name: str, value: Any, options: Any, arguments: str, returns: str
) -> tuple[str, str] | None:
    """Gives a function the union of what its overloads return."""
    if what not in ("function", "method"):
        return None
    types = (type_text(inspect.signature(each).return_annotation) for each in get_overloads(value) or [value])
    return arguments, " | ".join(
        dict.fromkeys(member for each in types for member in re.split(r" \| (?![^[]*])", each))
    )


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", write_pages)
    app.connect("source-read", append_tables)
    app.connect("autodoc-process-docstring", prepare, priority=400)  # napoleon's is 500
    app.connect("autodoc-process-docstring", add_argument_types, priority=600)
    app.connect("autodoc-process-signature", add_return_type)
    return {"parallel_read_safe": True}
