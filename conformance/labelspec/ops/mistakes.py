"""Common mistakes. Each predicts the output of code that makes it, so it can be tested on any case."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from flint import fmpq
from msgspec.structs import replace

from labelspec._support.errors import LabelspecError
from labelspec.ops.base import AnyOp
from labelspec.ops.claims import values_of
from labelspec_reference import diffusion
from labelspec_reference.inputs import ONE, ZERO, Matrix
from labelspec_reference.number_systems import RATIONALS
from labelspec_tables import claims_of

Change = Callable[[Any], Any]


@dataclass(frozen=True)
class Mistake:
    """The code is right for this op, but for a change to the input before, or to the output after."""

    description: str
    op: AnyOp
    before: Change | None = None
    after: Change | None = None


def _entrywise(change: Callable[[Matrix, int, int], fmpq]) -> Callable[[Matrix], Matrix]:
    return lambda W: [[change(W, i, j) for j in range(len(W))] for i in range(len(W))]


_OF_INPUTS: dict[str, dict[str, Change]] = {
    "W": {
        "the weights are ignored: every edge counts as 1": lambda W: diffusion.binarized(W, RATIONALS),
        "self-loops are dropped": _entrywise(lambda W, i, j: ZERO if i == j else W[i][j]),
        "W is transposed": diffusion.transposed,
        "W is made symmetric, by adding its transpose": _entrywise(lambda W, i, j: W[i][j] + W[j][i]),
        "W is made symmetric, by the greater weight of each pair": _entrywise(lambda W, i, j: max(W[i][j], W[j][i])),
        "1 is added to every self-loop": _entrywise(lambda W, i, j: W[i][j] + int(i == j)),
        "self-loops count twice": _entrywise(lambda W, i, j: W[i][j] * (1 + (i == j))),
        "the weights are cut to whole numbers": _entrywise(lambda W, i, j: fmpq(W[i][j].floor())),
        "the weights are squared": _entrywise(lambda W, i, j: W[i][j] ** 2),
        "the weights are inverted, as if they were distances": _entrywise(lambda W, i, j: W[i][j] and ONE / W[i][j]),
    },
    "steps": {
        "it stops one step short": lambda steps: steps - 1,
        "it takes one step too many": lambda steps: steps + 1,
    },
    "rounds": {
        "it allows one round too few": lambda rounds: max(0, rounds - 1),
        "it allows one round too many": lambda rounds: rounds + 1,
    },
    "alpha": {"α and 1 − α are swapped": lambda alpha: 1 - alpha},
    "k": {"it takes one neighbour too few": lambda k: k - 1, "it takes one neighbour too many": lambda k: k + 1},
    "gamma": {
        "γ is halved": lambda gamma: gamma / 2,
        "γ is doubled": lambda gamma: gamma * 2,
        "γ is squared": lambda gamma: gamma**2,
        "it divides by γ": lambda gamma: 1 / gamma,
        "γ is taken for the width σ, in exp(−d² / 2σ²)": lambda gamma: 1 / (2 * gamma**2),
    },
}
_OF_SCORES: dict[str, Change] = {
    "each row of scores is rescaled to sum 1": diffusion.with_rows_rescaled,
    "negative scores are clipped to 0": lambda scores: [[max(ZERO, x) for x in row] for row in scores],
    "scores are clipped to between 0 and 1": lambda scores: [[min(ONE, max(ZERO, x)) for x in row] for row in scores],
}


def _in_field(name: str, change: Change) -> Change:
    return lambda whole: (
        whole if getattr(whole, name) is None else replace(whole, **{name: change(getattr(whole, name))})
    )


def _other_definitions(op: AnyOp) -> Iterator[Mistake]:
    for name, claim in claims_of(op.name).items():
        # The counting of operations has a study of its own.
        if claim.effect != "definition" or name in ("output", "counting"):
            continue
        for value in values_of(claim):
            if value != getattr(op.claims, name):
                stated = msgspec.json.encode({name: value}).decode()
                with suppress(LabelspecError):
                    description = f"it follows another definition, with {claim.entry_for(value).meaning}: {stated}"
                    yield Mistake(description, op.with_claims({name: value}))


def mistakes(op: AnyOp) -> Iterator[Mistake]:
    for field in op.input_type.__struct_fields__:
        for description, change in _OF_INPUTS.get(field, {}).items():
            yield Mistake(description, op, before=_in_field(field, change))
    yield from _other_definitions(op)
    if "scores" in op.output_type.__struct_fields__:
        for description, change in _OF_SCORES.items():
            yield Mistake(description, op, after=_in_field("scores", change))
