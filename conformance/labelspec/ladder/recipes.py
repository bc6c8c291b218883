"""A recipe is the short form of a large input. It is what reports, saved cases and baselines hold."""

from collections.abc import Mapping
from typing import Any, Literal

import msgspec

LEAST_LARGE_SIZE = 150
"""Every rung has at least this many vertices, points or rows, and every other case has fewer."""


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """With the candidate's arithmetic and claims, a recipe always builds the same input."""

    version: Literal[1] = 1
    shape: str
    extent: int
    """This is the value of whatever climbs in the shape, such as the number of vertices or of classes."""
    seed: int
    without: tuple[str, ...] = ()
    """These features are left out, to make a counterexample plainer."""


class StoredRecipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """This takes the place of an op's input."""

    recipe: Recipe


def holds_a_recipe(stored_input: Mapping[str, Any]) -> bool:
    return "recipe" in stored_input


class Neighbourhood(msgspec.Struct, frozen=True):
    """This is the part of a large graph around its first wrong vertex."""

    centre: int
    arcs: list[tuple[int, int, float]]
    labeled: list[int]


class Excerpt(msgspec.Struct, frozen=True):
    """A few wrong entries and their surroundings stand for a large output."""

    expected: dict[str, Any] = {}
    observed: dict[str, Any] = {}
    surroundings: dict[str, str] = {}
    wrong: dict[str, list[int]] = {}
    neighbourhood: Neighbourhood | None = None
