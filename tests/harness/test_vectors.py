"""The frozen vectors, and every stored format against its schema."""

import json

import msgspec
import pytest
from jsonschema import Draft202012Validator

import labelspec
from labelspec.arithmetic.reals import decode_input
from labelspec.candidates.messages import HELLO_REQUEST, request_line
from labelspec.candidates.serve import serve
from labelspec.cases.case import Case
from labelspec.cases.vectors import VECTOR_ARITHMETICS, frozen_inputs, frozen_vectors, vector_of
from labelspec.judging.statuses import statuses_of
from labelspec.ops import claimed, reference_op
from labelspec_tables import OPS
from labelspec_tables.counts import READINGS
from tests.candidates.catalogue import FAULTY, in_process
from tests.support import ROOT, WORKED_CASES


def validator(name):
    schema = json.loads((ROOT / f"spec/schemas/{name}.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize("arithmetic", VECTOR_ARITHMETICS)
@pytest.mark.parametrize("name", OPS)
def test_frozen_vectors_are_valid_and_still_the_references(name, arithmetic):
    vectors, schema = frozen_vectors(name, arithmetic), validator("vector")
    for vector in vectors:
        op = claimed(name, arithmetic, vector.claims)
        again = vector_of(Case.of(op, decode_input(vector.input, op.input_type)), vector.note)
        again = msgspec.structs.replace(again, later=vector.later)
        assert msgspec.json.encode(again) == msgspec.json.encode(vector), "run: python -m tools.freeze"
        schema.validate(json.loads(msgspec.json.encode(vector)))
    statuses = {json.loads(bytes(vector.output)).get("status") for vector in vectors} - {None}
    assert statuses == set(statuses_of(name, reference_op(name, arithmetic).regime))
    assert len({vector.id for vector in vectors}) == len(vectors) > 20


def test_the_frozen_set_is_under_three_megabytes():
    files = (ROOT / "spec/labelspec_tables/vectors").rglob("*.jsonl")
    assert 10**6 < sum(path.stat().st_size for path in files) < 3 * 10**6


@pytest.mark.parametrize("counting", READINGS)
def test_frozen_caps_move_to_each_readings_threshold(counting):
    op = claimed("solve", "exact", {"counting": msgspec.to_builtins(counting)})
    gaps = [given.cap - given.needed(counting) for given in frozen_inputs(op) if given.needed(counting)]
    assert min(gaps.count(0), gaps.count(-1)) > 15


def test_the_protocol_matches_its_schemas():
    lines = [HELLO_REQUEST, *(request_line(1, name, bytes(frozen_vectors(name, "exact")[9].input)) for name in OPS)]
    hello, *replies = map(json.loads, serve(lines, "exact"))
    validator("hello").validate(hello)
    for line, reply in zip(lines[1:], replies, strict=True):
        validator("request").validate(json.loads(line))
        validator("reply").validate(reply)
    validator("request").validate(json.loads(HELLO_REQUEST))


def test_written_files_match_their_schemas(tmp_path):
    fault = in_process(FAULTY["solve_counting:CapIsExclusive"])
    report = labelspec.check(fault, frozen=True, save=tmp_path)
    labelspec.check(fault, frozen=True, baseline=tmp_path / "baseline", update_baseline=True)
    validator("report").validate(json.loads(msgspec.json.encode(report)))
    validator("baseline").validate(json.loads((tmp_path / "baseline").read_text()))
    for case in (*WORKED_CASES.values(), json.loads(next(tmp_path.glob("*.json")).read_text())):
        validator("case").validate(case)


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("hello", {"protocol": 1, "ops": {"harmonik": {}}}),
        ("hello", {"protocol": 1, "ops": {"harmonic": {"boundary": "complex"}}}),
        ("request", {"id": "1", "op": "cholesky", "input": {"M": [["1/0"]]}}),
        ("reply", {"id": "1"}),
        ("case", {"op": "risk", "input": {"M": [["1"]]}}),
    ],
)
def test_the_schemas_reject_what_is_wrong(name, document):
    assert not validator(name).is_valid(document)
