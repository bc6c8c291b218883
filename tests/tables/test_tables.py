import re
from inspect import signature
from typing import get_args

import pytest

from labelspec import LabelspecError
from labelspec.ops import claimed, op_class
from labelspec.protocols import Candidate
from labelspec_tables import CLAIMS, CLAUSES, FLAGS, OPS, STATUSES, TRAITS, claims_of
from labelspec_tables.counts import Counting
from tests.support import ROOT
from tools.spec import generated_files


def test_rows_refer_to_rows_that_exist():
    assert {op for clause in CLAUSES.values() for op in clause.ops} == set(OPS)
    for status in STATUSES.values():
        assert status.op in CLAUSES[status.clause].ops
        assert set(status.payload) <= set(op_class(status.op).output_type.__struct_fields__)


def test_the_counting_claim_has_the_tables_flags():
    assert Counting.__struct_fields__ == tuple(FLAGS)


def test_the_harness_names_no_clause_that_the_tables_lack():
    prefixes = "|".join({clause.partition(".")[0] for clause in CLAUSES})
    source = "".join(path.read_text() for path in (ROOT / "conformance/labelspec").rglob("*.py"))
    named = set(re.findall(rf'"((?:{prefixes})\.[a-z-]+)"', source))
    assert len(named) > 50
    assert named <= {name for name, clause in CLAUSES.items() if clause.observable}


@pytest.mark.parametrize(("path", "content"), generated_files().items(), ids=lambda value: getattr(value, "name", ""))
def test_generated_files_are_current(path, content):
    assert path.read_text() == content, "run: python -m tools.spec"


@pytest.mark.parametrize("op", OPS)
def test_an_ops_inputs_are_those_of_its_type_and_its_protocol(op):
    (function,) = (getattr(protocol, op) for protocol in get_args(Candidate) if hasattr(protocol, op))
    inputs = {*OPS[op].inputs, *OPS[op].optional_inputs}
    assert inputs == set(op_class(op).input_type.__struct_fields__) == set(signature(function).parameters) - {"self"}


@pytest.mark.parametrize("op", OPS)
def test_each_trait_that_a_claim_names_has_a_row_and_a_test(op):
    claims = claims_of(op).values()
    named = {trait for claim in claims for entry in claim.values for trait in (*entry.excludes, *entry.needs_no)}
    named |= {claim.shows_with for claim in claims} - {None}
    assert named <= set(TRAITS)
    assert named <= {"out-of-range", "too-large", *claimed(op, "binary64", {}).trait_tests()}
    assert len(claims) == sum(op in claim.ops for claim in CLAIMS)


@pytest.mark.parametrize(
    ("op", "claims", "cause"),
    [
        ("spread", {"clip": True}, 'clip needs steps "finite"'),
        ("harmonic", {"output": "labels"}, 'output "labels" needs boundary "one-hot"'),
        ("propagate", {"steps": -1}, ">= 0"),
        ("propagate", {"steps": "often"}, "steps cannot be 'often'"),
        ("risk", {"magnitudes": [2, 1]}, "the least magnitude first"),
        ("classify", {"kernels": "rbf"}, "needs the arithmetic binary64 or binary32"),
    ],
)
def test_claims_are_held_to_the_table(op, claims, cause):
    with pytest.raises(LabelspecError, match=cause):
        claimed(op, "exact", claims)
