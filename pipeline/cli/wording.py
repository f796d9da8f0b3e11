"""Rewrites the Python keywords in the API's messages as the flags that a user of the command line would type."""

import re

import click

_QUOTED = re.compile(r"`([a-z_]+)(?:\(([^`]*)\)|=([^`]+))?`")


def _flag(command: click.Command | None, keyword: str, value: str | None) -> str:
    parameters = command.params if command else []
    option = next((each for each in parameters if each.name == keyword and isinstance(each, click.Option)), None)
    if option is None:
        return keyword if value is None else f"{keyword}={value}"
    if value == "False" and option.secondary_opts:
        return option.secondary_opts[0]
    if value is None or value == "True":
        return option.opts[0]
    return f"{option.opts[0]} " + value.strip("'")


def in_flags(message: str, context: click.Context | None) -> str:
    """`given` becomes --given, `symmetry=False` --no-symmetry, and `verify(repair=True)` verify --repair."""
    if context is None or "`" not in message:
        return message
    group = context.find_root().command
    assert isinstance(group, click.Group)

    def rewrite(quoted: re.Match[str]) -> str:
        name, arguments, value = quoted.groups()
        if arguments is None:
            return _flag(context.command, name, value)
        pairs = (argument.partition("=") for argument in arguments.split(", "))
        return " ".join([name, *(_flag(group.commands.get(name), key, value or None) for key, _, value in pairs)])

    return _QUOTED.sub(rewrite, message)
