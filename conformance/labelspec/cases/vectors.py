"""Test vectors: inputs with the reference's outputs, and the frozen set of them."""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

import msgspec

from labelspec.arithmetic.reals import decode_input
from labelspec.cases.case import Case, content_id
from labelspec.cases.vector_terms import Terms
from labelspec.judging.findings import RANK, Findings
from labelspec.ops import claimed, reference_op
from labelspec.ops.base import AnyOp

VECTOR_VERSION = 1
VECTOR_ARITHMETICS = ("exact", "binary64")


class Vector(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    version: int = VECTOR_VERSION
    op: str
    arithmetic: str = "exact"
    claims: dict[str, Any] = {}
    input: msgspec.Raw
    output: msgspec.Raw
    clauses: list[str]
    needs: dict[str, list[Any]] | msgspec.UnsetType = msgspec.UNSET
    """The vector applies if each of these claims has a listed value. Null stands for one that is not stated."""
    tolerance: dict[str, Any] | msgspec.UnsetType = msgspec.UNSET
    """Each field's entries may be this far off. A number holds for all below it, and a list's last item repeats."""
    alternatives: dict[str, list[Any] | None] | msgspec.UnsetType = msgspec.UNSET
    """At these paths the output is one right answer among those listed, or among many if the list is null."""
    note: str | msgspec.UnsetType = msgspec.UNSET
    """This names the mistake that the vector is after, if it was chosen for one."""
    later: bool | msgspec.UnsetType = msgspec.UNSET
    """This frozen vector is not in labelspec 0.1.0, so a baseline of version 1 cannot speak for it."""


def op_for_vectors(name: str, arithmetic: str, claims: Mapping[str, Any] | None) -> AnyOp:
    if claims is None:
        return reference_op(name, arithmetic)
    # A vector has one output, so where ties are free it has none. Its W is always dense.
    stated = {claim: value for claim, value in claims.items() if claim not in ("graph", "tie_break")}
    return claimed(name, arithmetic, stated | ({"distance_ties": False} if claims.get("tie_break") == "any" else {}))


def vector_of(case: Case, note: str | msgspec.UnsetType = msgspec.UNSET) -> Vector:
    op, findings = case.op, Findings()
    output = op.arithmetic.encode(op.answer(case.input))
    op.judge(case.input, case.truth, op.output_decoder.decode(output), findings)
    assert not findings.broken, f"the judge rejects the reference: {findings.broken}"
    claims, terms = op.explicit_claims(), Terms(case)
    return Vector(
        id=content_id(
            op.name.encode(), op.arithmetic.name.encode(), msgspec.json.encode(claims, order="sorted"), case.wire
        ),
        op=op.name,
        arithmetic=op.arithmetic.name,
        claims=claims,
        input=msgspec.Raw(case.wire),
        output=msgspec.Raw(output),
        clauses=sorted(findings.checked, key=RANK.__getitem__),
        needs=terms.needs,
        tolerance=msgspec.UNSET if terms.tolerance is None else terms.tolerance,
        alternatives=terms.alternatives or msgspec.UNSET,
        note=note,
    )


def as_lines(vectors: Iterable[Vector]) -> bytes:
    return msgspec.json.Encoder().encode_lines(vectors)


def frozen_vectors(op: str, arithmetic: str) -> list[Vector]:
    file = files("labelspec_tables").joinpath("vectors", arithmetic, f"{op}.jsonl")
    return msgspec.json.Decoder(Vector).decode_lines(file.read_bytes()) if file.is_file() else []


def frozen_inputs(op: AnyOp, *, only_later: bool = False) -> list[Any]:
    """Lists the inputs, smallest first. A floating candidate also gets the exact vectors that its format holds."""
    sources = ("exact",) if op.arithmetic.exact else VECTOR_ARITHMETICS
    distinct: dict[bytes, Vector] = {}
    for vector in (vector for arithmetic in sources for vector in frozen_vectors(op.name, arithmetic)):
        # An input may be frozen under several definitions.
        distinct.setdefault(bytes(vector.input), vector)
    chosen = (vector for vector in distinct.values() if vector.later or not only_later)
    inputs = [(decode_input(vector.input, op.input_type), vector) for vector in chosen]
    inputs.sort(key=lambda pair: (op.size(pair[0]), len(pair[1].input)))
    return [op.adapted(given, vector.claims) if op.arithmetic.holds(given) else given for given, vector in inputs]
