"""JSON Schemas of the protocol and the files, generated from the types that read and write them."""

from typing import Any

import msgspec
from flint import fmpq

from labelspec.arithmetic.reals import ARITHMETICS, NON_FINITE_WORDS, RATIONAL_PATTERN, ROOT_PATTERN, Number, RealOrRow
from labelspec.candidates.messages import PROTOCOL, Hello, Reply, Request
from labelspec.cases.baseline_file import BaselineFile, FirstBaselineFile
from labelspec.cases.stored import SavedCase
from labelspec.cases.vectors import Vector
from labelspec.certify.record import Verification
from labelspec.ladder.recipes import StoredRecipe
from labelspec.ops import op_class
from labelspec.ops.claims import claims_type
from labelspec.ops.sparse_form import CompressedRows
from labelspec.report.identification import Identification
from labelspec.report.record import Report
from labelspec_tables import OPS, claims_of

_PARTS = ("input", "output", "claims")
_RATIONAL = [{"type": "string", "pattern": f"^{RATIONAL_PATTERN}$"}, {"type": "number"}]
_NUMBERS: dict[type, dict[str, Any]] = {
    fmpq: {"anyOf": _RATIONAL},
    RealOrRow: {"anyOf": [*_RATIONAL, {"type": "array", "items": {"anyOf": _RATIONAL}}]},
    Number: {  # type: ignore[dict-item]
        "anyOf": [*_RATIONAL, {"type": "string", "pattern": f"^{ROOT_PATTERN}$"}, {"enum": NON_FINITE_WORDS}]
    },
}


def _reference(kind: type) -> dict[str, str]:
    return {"$ref": f"#/$defs/{kind.__name__}"}


def _part(op: str, part: str) -> type:
    return {"input": op_class(op).input_type, "output": op_class(op).output_type, "claims": claims_type(op)}[part]


def _by_op(**fields: str) -> list[dict[str, Any]]:
    """Holds each field to the input, output or claims of the op that the object names."""
    return [
        {
            "if": {"properties": {"op": {"const": op}}},
            "then": {"properties": {field: _reference(_part(op, part)) for field, part in fields.items()}},
        }
        for op in OPS
    ]


def _stored(**fields: str) -> dict[str, Any]:
    """A stored input may be the recipe of a large case, and then its outputs are only excerpts."""
    by_recipe = {"properties": {"input": _reference(StoredRecipe)}}
    return {"anyOf": [by_recipe, {"allOf": _by_op(**fields)}]}


def _schema(root: type, parts: tuple[str, ...], refinements: dict[str, dict[str, Any]]) -> dict[str, Any]:
    kinds = [root, *(_part(op, part) for op in OPS for part in parts)]
    if "input" in parts:
        kinds += [CompressedRows, StoredRecipe]
    _, definitions = msgspec.json.schema_components(kinds, schema_hook=_NUMBERS.__getitem__)
    for op in OPS if "input" in parts else ():
        if "graph" in claims_of(op):
            fields = definitions[_part(op, "input").__name__]["properties"]
            fields["W"] = {"anyOf": [fields["W"], _reference(CompressedRows)]}
    for name, refinement in refinements.items():
        definitions[name] |= refinement
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_reference(root), "$defs": definitions}


def schemas() -> dict[str, dict[str, Any]]:
    claims = {"properties": {op: _reference(_part(op, "claims")) for op in OPS}, "additionalProperties": False}
    greeting = {"protocol": {"const": PROTOCOL}, "arithmetic": {"enum": list(ARITHMETICS)}, "ops": claims}
    outputs = {"properties": {"output": {"anyOf": [_reference(_part(op, "output")) for op in OPS]}}}
    answered = {"required": ["id"], "allOf": [outputs], "anyOf": [{"required": ["output"]}, {"required": ["error"]}]}
    with_input = {"allOf": _by_op(input="input")}
    vector = {"allOf": _by_op(input="input", output="output", claims="claims")}
    failure = _stored(input="input", expected="output", claims="claims")
    return {
        "hello": _schema(Hello, ("claims",), {"Hello": {"allOf": [{"properties": greeting}]}}),
        "request": _schema(Request, ("input",), {"Request": with_input}),
        "reply": _schema(Reply, ("output",), {"Reply": answered}),
        "vector": _schema(Vector, _PARTS, {"Vector": vector}),
        "case": _schema(SavedCase, ("input",), {"SavedCase": _stored(input="input")}),
        "baseline": _schema(BaselineFile, (), {}),
        "baseline-1": _schema(FirstBaselineFile, ("input",), {"Entry": _stored(input="input")}),
        "report": _schema(Report, _PARTS, {"Failure": failure}),
        "claims": _schema(Identification, (), {}),
        "verification": _schema(Verification, (), {}),
    }
