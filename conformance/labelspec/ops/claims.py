"""A candidate's claims for one op, held to the table of claims."""

import operator
from collections.abc import Mapping
from functools import cache, reduce
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from flint import fmpq

from labelspec._support.errors import LabelspecError, suggestion
from labelspec.arithmetic.reals import parse_input
from labelspec_tables import LEAST_MAX_SIZE, OPS, TRAITS, Claim, ClaimValue, claims_of
from labelspec_tables.counts import DEFAULT_COUNTING, READINGS, Counting

Claims: TypeAlias = Any
"""A struct with a field for each claim of the op. Its type is built from the table."""

LOOSEST_ACCURACY = 0.05

MOST_STEPS = 10_000

_Positive: TypeAlias = Annotated[float, msgspec.Meta(gt=0, le=1e300)]
_FAMILY_TYPES: dict[str, Any] = {
    "flags": Counting,
    "share": fmpq,
    "count": Annotated[int, msgspec.Meta(ge=0, le=MOST_STEPS)],
    "size": Annotated[int, msgspec.Meta(ge=LEAST_MAX_SIZE)],
    "length": Annotated[float, msgspec.Meta(ge=1, le=1e300)],
    "range": tuple[_Positive, _Positive],
}


def _words(claim: Claim) -> tuple[str, ...]:
    return tuple(entry.value for entry in claim.values if isinstance(entry.value, str))


def _field(claim: Claim) -> tuple[str, Any, Any]:
    words = _words(claim)
    types: list[Any] = [Literal[words]] if words else []
    for entry in claim.values:
        if not isinstance(entry.value, str):
            types.append(_FAMILY_TYPES[entry.family] if entry.family else type(entry.value))
    default = DEFAULT_COUNTING if claim.default.family == "flags" else claim.default.value
    return claim.name, reduce(operator.or_, types), default


@cache
def claims_type(op: str) -> type[msgspec.Struct]:
    name = op.title().replace("_", "") + "Claims"
    return msgspec.defstruct(name, map(_field, claims_of(op).values()), frozen=True, forbid_unknown_fields=True)


def chosen_values(op: str, claims: Claims) -> list[tuple[Claim, ClaimValue]]:
    return [(claim, claim.entry_for(getattr(claims, name))) for name, claim in claims_of(op).items()]


def excluded_traits(op: str, arithmetic: str, claims: Claims) -> list[str]:
    """Lists the traits of the inputs that are never sent. This is the only place where claims restrict inputs."""
    offered = {trait for claim in claims_of(op).values() for entry in claim.values for trait in entry.excludes}
    excluded = {trait for _, entry in chosen_values(op, claims) for trait in entry.excludes}
    excluded.update(trait for trait in offered if arithmetic in TRAITS[trait].never_in)
    return [trait for trait in TRAITS if trait in excluded]


def narrowings(op: str, trait: str) -> list[tuple[Claim, ClaimValue]]:
    """Lists the named values of claims that exclude the trait."""
    every = ((claim, entry) for claim in claims_of(op).values() for entry in claim.values)
    return [(claim, entry) for claim, entry in every if trait in entry.excludes and not entry.family]


def values_of(claim: Claim) -> list[Any]:
    """Lists the values of a claim that picks a definition. The default comes first."""
    if claim.default.family == "flags":
        readings = sorted(READINGS, key=lambda reading: reading != DEFAULT_COUNTING)
        return [msgspec.to_builtins(reading) for reading in readings]
    return [entry.value for entry in claim.values]


def with_needs(op: str, claims: dict[str, Any]) -> dict[str, Any]:
    """Adds the claims that others need, such as finite steps for clipping."""
    known, claims = claims_of(op), dict(claims)
    for trait in [trait for name, value in claims.items() for trait in known[name].entry_for(value).needs_no]:
        values = ((claim, claims.get(name, claim.default.value)) for name, claim in known.items())
        if not any(trait in claim.entry_for(value).excludes for claim, value in values):
            claim, entry = narrowings(op, trait)[0]
            claims[claim.name] = entry.value
    return claims


def narrowing_claims(op: str, declared: Mapping[str, Any]) -> dict[str, Any]:
    """Picks out the claims that keep away inputs which the defaults would send."""
    known = claims_of(op) if op in OPS else {}
    return {
        name: value
        for name, value in declared.items()
        if name in known
        and known[name].effect == "inputs"
        and not set(known[name].entry_for(value).excludes) <= set(known[name].default.excludes)
    }


def _statement(claim: Claim, entry: ClaimValue) -> str:
    return claim.name if entry.value is True else f"{claim.name} {msgspec.json.encode(entry.value).decode()}"


def _require_consistent(op: str, arithmetic: str, claims: Claims) -> None:
    excluded = excluded_traits(op, arithmetic, claims)
    for claim, entry in chosen_values(op, claims):
        if entry.family == "share" and not 0 <= float(getattr(claims, claim.name)) <= LOOSEST_ACCURACY:
            raise ValueError(f"{claim.name} must be null, or between 0 and {LOOSEST_ACCURACY}")
        if entry.family == "range" and not operator.le(*getattr(claims, claim.name)):
            raise ValueError(f"{claim.name} must give the least magnitude first")
        if entry.arithmetics and arithmetic not in entry.arithmetics:
            raise ValueError(f"{_statement(claim, entry)} needs the arithmetic {' or '.join(entry.arithmetics)}")
        for trait in set(entry.needs_no).difference(excluded):
            needed = _statement(*narrowings(op, trait)[0])
            raise ValueError(f"{_statement(claim, entry)} needs {needed}")


def parse_claims(op: str, arithmetic: str, declared: Mapping[str, Any]) -> Claims:
    """Fills in the defaults. Raises LabelspecError for claims that are unknown, or not legal together."""
    known = claims_of(op)
    for name in declared:
        if name not in known:
            hint = suggestion(name, known) if known else "This op takes no claims."
            raise LabelspecError(f"The op {op} has no claim {name!r}.", hint)
        words = _words(known[name])
        if words and isinstance(declared[name], str) and declared[name] not in words:
            hint = f"Its words are {', '.join(words)}; `labelspec explain {name}` says more."
            raise LabelspecError(f"The claims for {op} are not legal: {name} cannot be {declared[name]!r}.", hint)
    try:
        claims = msgspec.convert(declared, claims_type(op), dec_hook=parse_input)
        _require_consistent(op, arithmetic, claims)
    except (ValueError, msgspec.ValidationError) as problem:
        hint = "`labelspec explain CLAIM` lists a claim's values."
        raise LabelspecError(f"The claims for {op} are not legal: {problem}.", hint) from None
    return claims
