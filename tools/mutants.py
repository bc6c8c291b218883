"""Mechanical one-place changes to the reference's algorithms."""

import ast
import inspect
import textwrap
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from types import CodeType, FunctionType

_SWAPS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_NAMES = {"min": "max", "max": "min", "ZERO": "ZERO + 1", "ONE": "ONE - 1", "sorted": "list", "reversed": "list"}
_INDICES = {"i": "j", "j": "i"}


@dataclass(frozen=True)
class Mutant:
    name: str
    function: FunctionType
    code: CodeType


def _with(node: ast.AST, **changes: object) -> ast.AST:
    changed = deepcopy(node)
    vars(changed).update(changes)
    return changed


def _variants(node: ast.AST, names: dict[str, str]) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp() | ast.AugAssign():
            yield from (_with(node, op=other()) for other in _SWAPS.get(type(node.op), ()))
        case ast.Compare(ops=[operator]):
            yield from (_with(node, ops=[other()]) for other in _SWAPS.get(type(operator), ()))
        case ast.UnaryOp():
            yield node.operand
        case ast.Constant(value=int()) if not isinstance(node.value, bool):
            yield from (ast.Constant(node.value + shift) for shift in (1, -1))
        case ast.Name(ctx=ast.Load()) if node.id in names:
            yield ast.parse(names[node.id], mode="eval").body
        case ast.If() | ast.IfExp():
            yield from (_with(node, test=ast.Constant(always)) for always in (True, False))
        case ast.For():
            backwards = ast.parse(f"list({ast.unparse(node.iter)})[::-1]", mode="eval").body
            yield from [_with(node, iter=backwards)] * ("rounds" not in ast.unparse(node.iter))
        case ast.Break():
            yield ast.Continue()
        case ast.Expr(value=ast.Call()) | ast.Raise():
            yield ast.Pass()


def _replaced(tree: ast.AST, position: int, variant: ast.AST) -> ast.AST:
    tree = deepcopy(tree)
    target = list(ast.walk(tree))[position]

    class Replace(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return variant if node is target else self.generic_visit(node)

    return ast.fix_missing_locations(Replace().visit(tree))


def mutants(function: FunctionType) -> Iterator[Mutant]:
    """Each is named by the line that it changes, so that a name outlives edits elsewhere."""
    tree, seen = ast.parse(textwrap.dedent(inspect.getsource(function))), Counter()
    before = ast.unparse(tree).splitlines()
    # A name that is not defined would be killed by any test at all.
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    names = _NAMES | (_INDICES if used >= set(_INDICES) else {})
    for position, node in enumerate(ast.walk(tree)):
        for variant in _variants(node, names):
            changed = _replaced(tree, position, variant)
            old, line = next((a, b) for a, b in zip(before, ast.unparse(changed).splitlines(), strict=False) if a != b)
            name = f"{function.__qualname__}: " + (f"without {old.strip()}" if line.strip() == "pass" else line.strip())
            seen[name] += 1
            (code,) = (c for c in compile(changed, name, "exec").co_consts if isinstance(c, CodeType))
            yield Mutant(name + f" #{seen[name]}" * (seen[name] > 1), function, code)
