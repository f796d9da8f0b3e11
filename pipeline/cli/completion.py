"""Parameter types with shell completion. They accept any text, since the API validates it and suggests a spelling."""

from collections.abc import Callable
from dataclasses import dataclass
from glob import escape, glob

from click import Context, Parameter
from click.shell_completion import CompletionItem
from click.types import StringParamType


@dataclass
class Path(StringParamType):
    """A file or a folder, which the shell completes itself."""

    metavar: str

    def get_metavar(self, param: Parameter, ctx: Context) -> str:
        return self.metavar

    def shell_complete(self, ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="dir" if self.metavar == "DIR" else "file")]


@dataclass
class Names(StringParamType):
    """One of a fixed set of names or, with `is_list`, several with commas between them."""

    names: tuple[str, ...]
    is_list: bool = False
    describe: Callable[[str], str | None] | None = None  # if given, --help lists each name with this text

    def get_metavar(self, param: Parameter, ctx: Context) -> str:
        return ("," if self.is_list else "|").join(self.names)

    def shell_complete(self, ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
        *chosen, last = incomplete.split(",") if self.is_list else [incomplete]
        matches = (name for name in self.names if _folded(name).startswith(_folded(last)) and name not in chosen)
        return [CompletionItem(",".join([*chosen, name])) for name in matches]


def _folded(name: str) -> str:
    return name.lower().replace("-", "_")


def complete_config(ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
    """Bash completes paths only if it is given no names, so beside shipped configs we list the paths ourselves."""
    from ..options import shipped_configs

    if shipped := Names(tuple(shipped_configs())).shell_complete(ctx, param, incomplete):
        return shipped + [CompletionItem(path) for path in sorted(glob(f"{escape(incomplete)}*"))]
    return [CompletionItem(incomplete, type="file")]


def complete_sequence(ctx: Context, param: Parameter, incomplete: str) -> list[CompletionItem]:
    from magicseeds.core.published import SEQUENCES

    return Names(tuple(SEQUENCES)).shell_complete(ctx, param, incomplete)


FILE, DIR, FILE_OR_DIR = Path("FILE"), Path("DIR"), Path("FILE_OR_DIR")
