"""Pins what the user docs of commit c661d95 show and surface.json lacks: python -m released.record_surface SOURCE

Run it in `tests/`, with that commit installed. SOURCE is a checkout of it, for the docs.
"""

import dataclasses
import json
import re
import sys
import tempfile
from contextlib import chdir
from inspect import isfunction, signature
from pathlib import Path

import magicseeds
from magicseeds.pipeline.cli.program import magicseeds as program

from released.record import HERE, keys_of
from released.record_options import answer

EARLIER = json.loads((HERE / "surface.json").read_text())

# With those of surface.json, they give every class of result.
CALLS = [
    "count(4, classes=True)",
    "hunt(source='pair.txt')",
    "graph('pair.txt')",
    "oeis('A287644', to=4)",
    "oeis('A287644', to=4).terms[-1]",
    "oeis()",
    "oeis()[0]",
]
COMMANDS = ["count 4 --classes", "hunt --from pair.txt", "graph pair.txt", "oeis A344105 --to 4", "oeis"]
METHODS = "__len__ agrees edge_table to_arrow to_bfile to_json to_networkx to_numpy to_pandas values write_graphml"


def _flags(command):
    shown = (option for option in command.params if not getattr(option, "hidden", True))
    return sorted(flag for option in shown for flag in option.opts + option.secondary_opts)


def _arguments(value):
    parameters = signature(value).parameters.values() if isfunction(value) else []
    return {
        "positional": [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD],
        "keywords": sorted(each.name for each in parameters if each.kind is each.KEYWORD_ONLY),
    }


def _attributes(call):
    with tempfile.TemporaryDirectory() as scratch, chdir(HERE / "inputs"):
        run = magicseeds.count(4, out=Path(scratch, "run")).table.folder
        names = {name: getattr(magicseeds, name) for name in magicseeds.__all__}
        result = eval(call, names | {"run": run, "new": Path(scratch, "new")})
    fields = [each.name for each in dataclasses.fields(result)] if dataclasses.is_dataclass(result) else []
    methods = [] if isinstance(result, tuple) else [name for name in METHODS.split() if hasattr(result, name)]
    if isinstance(result, magicseeds.CountResult | magicseeds.SweepResult):  # they hold no squares
        methods.remove("to_numpy")
    return sorted({name for name in fields if not name.startswith("_")} | set(methods))


def _json_keys(command, named):
    with tempfile.TemporaryDirectory() as scratch:
        answer("count 4 --out", Path(scratch, "RUN"))
        name, *words = (Path(scratch, word) if word in ("RUN", "NEW") else word for word in command.split())
        return sorted(key for key in keys_of(answer(name, *words)) if named.issuperset(key.split(".")))


def _new(section, found):
    """Leaves out what is pinned already."""
    new = {key: [item for item in items if item not in EARLIER[section].get(key, [])] for key, items in found.items()}
    return {key: items for key, items in new.items() if items}


def main(source):
    docs = "".join(page.read_text() for page in [source / "README.md", *source.glob("docs/*.md")])
    attributes = {call: _attributes(call) for call in [*EARLIER["attributes"], *CALLS]}
    named = {*re.findall(r"`(\w+)`", docs), *(name for names in attributes.values() for name in names)}
    surface = {
        "flags": _new("flags", {name: _flags(command) for name, command in program.commands.items()}),
        "names": {f"magicseeds.{name}": _arguments(getattr(magicseeds, name)) for name in magicseeds.__all__},
        "attributes": _new("attributes", attributes),
        "json_keys": _new("json_keys", {each: _json_keys(each, named) for each in [*EARLIER["json_keys"], *COMMANDS]}),
    }
    sections = (
        f' "{section}": {{\n' + ",\n".join(f"  {json.dumps(key)}: {json.dumps(rows[key])}" for key in rows) + "\n }"
        for section, rows in surface.items()
    )
    with open(HERE / "c661d95_surface.json", "x") as file:
        file.write("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
