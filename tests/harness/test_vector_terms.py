"""A reader that has only the files: their `needs`, `tolerance` and `alternatives` against the catalogue."""

import json
from functools import cache

import pytest

from labelspec.candidates.host import Host
from labelspec.candidates.messages import request_line
from tests.candidates.catalogue import CORRECT, FAULTY, profile
from tests.support import ROOT

pytestmark = pytest.mark.thorough

# The files leave these claims to the reader, since they are bounds or forms of input.
LEFT_TO_THE_READER = {"accuracy", "max_walk", "max_size", "magnitudes", "graph"}


@cache
def vectors_of(op):
    lines = (ROOT / f"spec/labelspec_tables/vectors/binary64/{op}.jsonl").read_text().splitlines()
    return list(map(json.loads, lines))


def applying(op, claims):
    binding = (vector for vector in vectors_of(op) if "literal.nan" not in vector["clauses"])
    return [v for v in binding if all(claims.get(name) in values for name, values in v["needs"].items())]


def fits(right, got, tolerance, place, alternatives):
    if place in alternatives:
        return alternatives[place] is None or got in alternatives[place]
    if place in ("components", "remaining"):
        return sorted(map(json.dumps, right)) == sorted(json.dumps(sorted(x) if place[0] == "c" else x) for x in got)
    if not isinstance(right, list):
        return got == right or (
            isinstance(right, float) and isinstance(got, int | float) and abs(got - right) <= tolerance
        )
    tolerances = tolerance if isinstance(tolerance, list) else [tolerance]
    return (
        isinstance(got, list)
        and len(got) == len(right)
        and all(
            fits(x, y, tolerances[min(i, len(tolerances) - 1)], f"{place}/{i}", alternatives)
            for i, (x, y) in enumerate(zip(right, got, strict=True))
        )
    )


def failed_vectors(candidate):
    host, (op, _, claims) = Host(candidate()), profile(candidate)
    for vector in applying(op, json.loads(claims)):
        reply = json.loads(host.respond(request_line(1, op, json.dumps(vector["input"]).encode())))
        got, tolerance, alternatives = (
            reply.get("output") or {},
            vector.get("tolerance", {}),
            vector.get("alternatives", {}),
        )
        if not all(
            fits(right, got.get(name) or [], tolerance.get(name, 0), name, alternatives)
            for name, right in vector["output"].items()
            if right is not None
        ):
            yield vector["id"]


def in_binary64(candidates):
    return {
        name: candidate
        for name, candidate in candidates.items()
        if profile(candidate)[1] == "binary64" and not LEFT_TO_THE_READER & json.loads(profile(candidate)[2]).keys()
    }


def test_no_correct_candidate_fails_a_vector_that_applies_to_it():
    panel = in_binary64(CORRECT)
    assert len(panel) > 40
    assert {name: ids for name, candidate in panel.items() if (ids := list(failed_vectors(candidate)))} == {}


def test_the_files_alone_catch_most_floating_faults():
    caught = [any(failed_vectors(fault)) for fault in in_binary64(FAULTY).values()]
    print(f"{sum(caught)} of {len(caught)} faults are caught.")
    assert sum(caught) >= 0.75 * len(caught)


@pytest.mark.parametrize(
    ("op", "claims"),
    [
        ("cholesky", {}),
        ("substitute", {}),
        ("harmonic", {"boundary": "one-hot", "output": "labels"}),
        ("propagate", {"start": "zero"}),
        ("propagate", {"start": "zero", "rescale": "never"}),
        ("spread", {"loops": "dropped", "degrees": "column", "zero_degree": "one", "rescale": "end"}),
    ],
)
def test_common_definitions_are_served(op, claims):
    assert len(applying(op, claims)) >= 40
