"""The result of `verify`, which is also its JSON report."""

import sys
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import msgspec

from labelspec._support.verdicts import WithVerdict

VERIFICATION_VERSION = 1
LARGEST_DOUBLE = sys.float_info.max

Verdict: TypeAlias = Literal["pass", "fail", "error"]


class VertexError(msgspec.Struct):
    vertex: int | str
    column: int | str
    score: float | str
    truth: tuple[float, float]
    error: tuple[float, float]


class LabelCounts(msgspec.Struct):
    """These count the vertices whose class was to be found, each with its given label or greatest given score."""

    right: int = 0
    wrong: int = 0
    too_close: int = 0


class Properties(msgspec.Struct):
    nonsingular: bool
    positive_definite: bool | None
    """This is null where W is not symmetric."""
    maximum_principle: bool
    simplex_rows: bool | None
    """This is null for real boundary values."""


class Departure(msgspec.Struct):
    """This is the first place at which a self-training run leaves the procedure."""

    round: int
    point: int
    detail: str


class Verification(msgspec.Struct, WithVerdict, kw_only=True, dict=True):
    format: Literal["labelspec-verification"] = "labelspec-verification"
    version: int = VERIFICATION_VERSION
    verdict: Verdict
    summary: str
    definition: str = "clamped propagation"
    tolerance: float | None = None
    error: tuple[float, float] = (0.0, LARGEST_DOUBLE)
    """This encloses the largest absolute error. An infinite one is written as the largest finite number."""
    vertices: int = 0
    unlabeled: int = 0
    reach_no_label: int = 0
    classes: list[int | str] = []
    worst: list[VertexError] = []
    labels: LabelCounts | None = None
    wrong: list[int | str] = []
    """These vertices certainly have a wrong label."""
    cause: str | None = None
    departure: Departure | None = None
    properties: Properties | None = None
    method: str = ""
    notes: list[str] = []

    if TYPE_CHECKING:
        # Arrays with an entry for each vertex go with the result of `verify`, and stay out of its JSON.
        unreached: Any = None
        errors: Any = None


def json_name(name: Any) -> int | str:
    return int(name) if isinstance(name, Integral) else str(name)
