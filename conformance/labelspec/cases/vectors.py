"""Test vectors: inputs with the reference's outputs, and the frozen set of them."""

from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import msgspec

from labelspec.arithmetic.reals import decode_input
from labelspec.cases.case import Case, content_id
from labelspec.judging.findings import RANK, Findings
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
    note: str | msgspec.UnsetType = msgspec.UNSET
    """This names the mistake that the vector is after, if it was chosen for one."""
    later: bool | msgspec.UnsetType = msgspec.UNSET
    """This frozen vector is not in labelspec 0.1.0, so a baseline of version 1 cannot speak for it."""


def vector_of(case: Case, note: str | msgspec.UnsetType = msgspec.UNSET) -> Vector:
    op, findings = case.op, Findings()
    output = op.arithmetic.encode(op.answer(case.input))
    op.judge(case.input, case.truth, op.output_decoder.decode(output), findings)
    assert not findings.broken, f"the judge rejects the reference: {findings.broken}"
    claims = op.explicit_claims()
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
    vectors = [vector for arithmetic in sources for vector in frozen_vectors(op.name, arithmetic)]
    inputs = [
        (decode_input(vector.input, op.input_type), vector) for vector in vectors if vector.later or not only_later
    ]
    inputs.sort(key=lambda pair: (op.size(pair[0]), len(pair[1].input)))
    return [op.adapted(given, vector.claims) if op.arithmetic.holds(given) else given for given, vector in inputs]
