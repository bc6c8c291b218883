"""Which ops a Python object offers. A function with an op's name is judged, or the run stops and asks."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from inspect import signature
from types import ModuleType
from typing import Any, TypeAlias

from labelspec._support.errors import LabelspecError, suggestion
from labelspec_tables import OPS

Functions: TypeAlias = dict[str, Callable[..., Any]]

_NUMERICAL_LIBRARIES = ("numpy", "scipy", "sympy", "mpmath", "torch", "jax")


def _doubt(op: str, function: Callable[..., Any]) -> str | None:
    """Says why the function may not be meant as that op."""
    try:
        taken = signature(function)
    except (TypeError, ValueError):
        return "its arguments cannot be read"
    names = [*OPS[op].inputs, *(name for name in OPS[op].optional_inputs if name in taken.parameters)]
    try:
        taken.bind(**dict.fromkeys(names))
    except TypeError:
        return f"it cannot be called with {', '.join(names)}"
    return None


def _require_callable(op: str, function: Callable[..., Any]) -> None:
    """A wrapper may take other arguments than what it wraps, so only the outermost function counts."""
    try:
        taken = signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return
    try:
        taken.bind_partial(**dict.fromkeys(OPS[op].inputs))
    except TypeError:
        raise LabelspecError(
            f"`{op}` is called as {OPS[op].call}, with keywords, and this one takes ({', '.join(taken.parameters)}).",
            f"`labelspec explain {op}` says what that op is, and `labelspec explain` lists the others.",
        ) from None


def _library_of(function: Callable[..., Any]) -> str | None:
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    return package if package in _NUMERICAL_LIBRARIES else None


def _listed(functions: Functions, listed: Collection[Any]) -> Functions:
    for op in listed:
        if op not in functions:
            raise LabelspecError(
                f"`ops` names {op!r}, for which there is no function.", suggestion(str(op), functions or OPS)
            )
    return {op: function for op, function in functions.items() if op in listed}


def _no_function(candidate: object) -> LabelspecError:
    near = [
        (name, op) for name in dir(candidate) if name not in OPS for op in get_close_matches(name, OPS, n=1, cutoff=0.7)
    ]
    hint = f"It has {near[0][0]!r}; did you mean {near[0][1]!r}?" if near else f"The ops are {', '.join(OPS)}."
    return LabelspecError("The candidate has no function that is named after an op.", hint)


def offered_ops(candidate: object, with_claims: Collection[str]) -> tuple[Functions, list[str]]:
    """Gives the function for each op, and a note for each library function that only shares an op's name."""
    functions = {op: getattr(candidate, op) for op in OPS if callable(getattr(candidate, op, None))}
    if not functions and callable(candidate) and (name := getattr(candidate, "__name__", "")) in OPS:
        _require_callable(name, candidate)
        return {name: candidate}, []
    if isinstance(listed := getattr(candidate, "ops", None), list | tuple | set | frozenset):
        return _listed(functions, listed), []

    doubts = {op: doubt for op in functions if op not in with_claims and (doubt := _doubt(op, functions[op]))}
    notes = []
    for op in list(doubts) if isinstance(candidate, ModuleType) else ():
        if library := _library_of(functions[op]):
            notes.append(f"`{op}` is {library}'s own function and takes other arguments, so it is not judged.")
            del functions[op], doubts[op]
    if not functions:
        raise _no_function(candidate)
    if doubts and len(functions) > 1:
        (op, doubt), *_ = doubts.items()
        certain = [other for other in functions if other not in doubts]
        raise LabelspecError(
            f"It is not clear whether `{op}` is meant as the op of that name, since {doubt}.",
            f"List the ops to judge beside it: ops = {[*certain, op]} takes it in, and ops = {certain} leaves it out.",
        )
    for op in doubts:
        _require_callable(op, functions[op])
    return functions, notes
