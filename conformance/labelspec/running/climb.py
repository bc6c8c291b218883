"""The large cases of one op, from the lowest rung up, for as long as the candidate keeps pace."""

import time
from collections.abc import Callable
from dataclasses import replace

from labelspec.cases.case import Case, LargeCase, NotSent
from labelspec.judging.admission import Inconclusive, Unclaimed
from labelspec.ladder.recipes import LEAST_LARGE_SIZE, Recipe
from labelspec.ops.base import AnyOp
from labelspec.running.ledger import Ledger
from labelspec.running.options import Options
from labelspec.running.plan import within_max_size
from labelspec.running.results import BrokeDown, Result
from labelspec.running.session import Session
from labelspec_tables import OPS

_SHARES_OF_THE_TIMEOUT = (0.4, 0.15, 0.15)
"""A reply may take the first share of --timeout. Each rung that is too slow uses up a share."""

_TIMEOUTS_FOR_A_CLIMB = 3
_MOST_FAILURES = 3


def _most_size(op: AnyOp, options: Options) -> int | None:
    return min(filter(None, (options.max_size, op.claims.max_size)), default=None)


def climbs(op: AnyOp, options: Options) -> bool:
    is_generating = not options.frozen and options.cases != 0
    return is_generating and (_most_size(op, options) or LEAST_LARGE_SIZE) >= LEAST_LARGE_SIZE


def rungs(op: AnyOp, options: Options) -> list[Recipe]:
    """A limit on size takes the place of the rungs above it, so that the limit itself is tried."""
    from labelspec.ladder.building import shapes_of  # A run with no large case starts faster without SciPy.

    most, recipes = _most_size(op, options), []
    for shape in shapes_of(op).values():
        extents = {min(rung, most) for rung in shape.rungs} if most and not shape.unit else set(shape.rungs)
        recipes += [Recipe(shape=shape.name, extent=extent, seed=options.seed) for extent in extents]
    return sorted(recipes, key=lambda recipe: recipe.extent)


def extent_in_words(op: AnyOp, recipe: Recipe) -> str:
    from labelspec.ladder.building import shape_of

    return f"{recipe.extent:,} {shape_of(op, recipe).unit or OPS[op.name].unit[1]}"


def admitted_rung(op: AnyOp, recipe: Recipe, options: Options) -> Case | NotSent:
    try:
        case = LargeCase.by_recipe(op, recipe)
    except Inconclusive as reason:
        return NotSent("inconclusive", str(reason))
    except Unclaimed as reason:
        return NotSent("unclaimed", str(reason))
    return within_max_size(case, options)


def is_too_slow(result: Result) -> bool:
    return isinstance(result.case, LargeCase) and isinstance(result, BrokeDown) and result.kind == "hung"


def _takes(op: AnyOp, position: int, options: Options) -> bool:
    """Rungs differ widely in cost, so among the jobs of one shard each goes to the first that is free."""
    if options.rungs_taken is None:
        return options.owns(position)
    if not options.some_job_owns(position):
        return False
    try:
        (options.rungs_taken / f"{op.name}-{position}").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def climb(session: Session, ledger: Ledger, options: Options, progress: Callable[[str], None]) -> None:
    """A rung that is too slow ends the climb of its own shape, and a few end them all.

    So do rungs that fail, unless a baseline needs to know of those above.
    """
    op, ended, failures = ledger.op, set(), 0
    failure_ends = not (options.update_baseline or ledger.expected.causes)
    seeds = ledger.expected.streams(op, options)
    deadline = time.monotonic() + _TIMEOUTS_FOR_A_CLIMB * options.timeout * len(seeds)
    recipes = (recipe for seed in seeds for recipe in rungs(op, replace(options, seed=seed)))
    for position, recipe in enumerate(recipes):
        if recipe.shape in ended or recipe in ledger.rungs or not _takes(op, position, options):
            continue
        rung = extent_in_words(op, recipe)
        if len(ledger.too_slow) >= len(_SHARES_OF_THE_TIMEOUT) or failures == _MOST_FAILURES:
            return
        if time.monotonic() > deadline:
            ledger.too_slow.append(rung)
            return
        progress(f"{op.name}: {rung}")
        if isinstance(case := admitted_rung(op, recipe, options), NotSent):
            ledger.add(case)
            continue
        result = session.ask(case, options.timeout * _SHARES_OF_THE_TIMEOUT[len(ledger.too_slow)])
        if is_too_slow(result):
            ledger.too_slow.append(rung)
            ended.add(recipe.shape)
        elif ledger.add(result) == "failed" and failure_ends:
            failures += 1
            ended.add(recipe.shape)
