import re

import pytest

from labelspec.ops import op_class
from labelspec_tables import CLAUSES, FLAGS, OPS, STATUSES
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
