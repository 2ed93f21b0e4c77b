"""`-k`: picks cases by name, with pytest's `and`, `or`, `not` and parentheses."""

import ast
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

from epgate.cases.case import CaseFolder
from epgate.cases.own import find_cases
from epgate.common.errors import EpgateError
from epgate.common.suggest import did_you_mean
from epgate.config.project import load_project

_OPERATORS = ("and", "or", "not", "(", ")")


def select_cases(paths: Sequence[Path], keyword: str, config: Path | None = None) -> list[CaseFolder]:
    """Finds the cases under the paths that match `-k`. No paths means the corpus and the project's own cases."""
    matches = name_filter(keyword)
    found = find_cases(paths, load_project(config))
    cases = [case for case in found if matches(case.name)]
    if not cases:
        words = {word for case in found for word in case.name.split("/")}
        raise EpgateError(f"-k {keyword!r} matches none of the {len(found)} cases.{did_you_mean(keyword, words)}")
    return cases


def name_filter(expression: str) -> Callable[[str], bool]:
    """Compiles `-k`. A word matches a name that contains it, in any letter case; an empty expression matches all."""
    tokens = re.findall(r"[()]|[^\s()]+", _folded(expression))
    if not tokens:
        return lambda name: True

    def holds(node: ast.expr, name: str) -> bool:
        match node:
            case ast.Name(id=word):
                return tokens[int(word[1:])] in name
            case ast.UnaryOp(operand=operand):
                return not holds(operand, name)
            case ast.BoolOp(op=operator, values=operands):
                answers = [holds(operand, name) for operand in operands]
                return all(answers) if isinstance(operator, ast.And) else any(answers)
        raise SyntaxError

    try:
        source = " ".join(token if token in _OPERATORS else f"w{number}" for number, token in enumerate(tokens))
        tree = ast.parse(source, mode="eval").body
        holds(tree, "")
    except (SyntaxError, RecursionError, MemoryError):
        raise EpgateError(f"-k {expression!r} is not words joined by `and`, `or`, `not` and parentheses") from None
    return lambda name: holds(tree, _folded(name))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
