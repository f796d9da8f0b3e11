"""Parses and evaluates the condition of `--where`. It only compares columns and constants, and never runs as code."""

import ast
import operator
import re
import warnings
from collections.abc import Collection, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from ... import checks
from ...choices import MagicProperty, Property
from ...errors import InputError

# At run time, a string may have several, with commas.
Properties: TypeAlias = Property | MagicProperty | Sequence[Property | MagicProperty]

MAX_CONDITION_LENGTH = 500
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_SPELLINGS = {
    "<>": "!=",
    "(?<![<>!=])=(?!=)": "==",
    "&+": " and ",
    r"\|+": " or ",
    "!(?!=)": " not ",
    r"\btrue\b": "True",
    r"\bfalse\b": "False",
}


def _syntax_error(text: str) -> InputError:
    return InputError(
        f"cannot read the condition {text!r}: compare columns with values, and join those with and, or and not, "
        "as in 'mates>0 and intercalates<=12'"
    )


def _type_of(node: ast.expr, columns: dict[str, type]) -> type:
    """Returns the type of a column or constant, or `object` for any other expression."""
    if isinstance(node, ast.Name):
        return columns[checks.choice("column in the condition", node.id, columns)]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) and isinstance(node.operand, ast.Constant):
        return type(node.operand.value) if type(node.operand.value) in (int, float) else object
    if isinstance(node, ast.Constant) and type(node.value) in (bool, int, float, str):
        return type(node.value)
    return object


def _is_condition(node: ast.expr, columns: dict[str, type]) -> bool:
    if isinstance(node, ast.BoolOp):
        return all(_is_condition(value, columns) for value in node.values)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return _is_condition(node.operand, columns)
    if isinstance(node, ast.Compare):
        types = {_type_of(side, columns) for side in (node.left, *node.comparators)}
        return all(type(op) in _COMPARISONS for op in node.ops) and (types == {str} or types <= {bool, int, float})
    return _type_of(node, columns) is bool


def checked_condition(text: object, columns: dict[str, type]) -> str:
    """Validates a condition and returns its canonical spelling, which is part of a run's identity."""
    if not isinstance(text, str) or len(text) > MAX_CONDITION_LENGTH:
        raise InputError(f"`where` must be a condition of at most {MAX_CONDITION_LENGTH} characters, such as 'mates>0'")
    spelled = text.lower()
    for pattern, plain in _SPELLINGS.items():
        spelled = re.sub(pattern, plain, spelled)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(" ".join(spelled.split()), mode="eval").body
        if _is_condition(tree, columns):
            return ast.unparse(tree)
    except InputError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    raise _syntax_error(text)


def _words_of(properties: Properties | None) -> list[str]:
    items = properties if isinstance(properties, list | tuple) else [properties or ""]
    return [word.replace("-", "_") for item in items for word in re.findall(r"[^\s,]+", str(item))]


def names_used(properties: Properties | None, where: object) -> list[str]:
    """Returns the words in the properties and the condition, before either is validated."""
    return _words_of(properties) + re.findall(r"\w+", where.lower() if isinstance(where, str) else "")


def checked_selection(
    properties: Properties | None, where: str | None, columns: dict[str, type], known: Collection[str]
) -> tuple[tuple[str, ...], str | None]:
    """Validates some of the `known` properties, and a condition on some columns."""
    names = tuple(dict.fromkeys(checks.choice("property", word, known) for word in _words_of(properties)))
    return names, None if where is None else checked_condition(where, columns)


def columns_in(condition: str | None) -> list[str]:
    nodes = ast.walk(ast.parse(condition or ""))
    return sorted({node.id for node in nodes if isinstance(node, ast.Name)})


def _required(node: ast.expr) -> list[str]:
    match node:
        case ast.Name(name) | ast.Compare(ast.Name(name), [ast.Eq()], [ast.Constant(1)]):  # True equals 1
            return [name]
        case ast.BoolOp(ast.And(), parts):
            return [name for part in parts for name in _required(part)]
    return []


def required_by(condition: str | None) -> list[str]:
    """Returns the boolean columns that the condition requires to be true, through `and` alone."""
    return _required(ast.parse(condition, mode="eval").body) if condition else []


def _compare(comparison: ast.cmpop, *sides: Any) -> Any:
    if any(isinstance(side, int) and abs(side) >= 2**63 for side in sides):  # NumPy's own types would overflow
        sides = tuple(np.asarray(side, object) for side in sides)
    return _COMPARISONS[type(comparison)](*sides)


def _value(node: ast.expr, rows: pa.Table) -> Any:
    if isinstance(node, ast.Name):
        return rows[node.id].to_numpy()
    if isinstance(node, ast.BoolOp):
        join = np.logical_and if isinstance(node.op, ast.And) else np.logical_or
        return reduce(join, [_value(value, rows) for value in node.values])
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return np.logical_not(_value(node.operand, rows))
    if isinstance(node, ast.Compare):
        sides = pairwise(_value(side, rows) for side in (node.left, *node.comparators))
        return reduce(np.logical_and, [_compare(op, *two) for op, two in zip(node.ops, sides, strict=True)])
    return ast.literal_eval(node)


def matching(rows: pa.Table, condition: str) -> np.ndarray:
    """Returns a mask of the rows that meet the condition."""
    return np.broadcast_to(_value(ast.parse(condition, mode="eval").body, rows), rows.num_rows).copy()
