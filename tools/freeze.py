"""Extends the frozen vectors: `python -m tools.freeze`.

They are the worked cases, the inputs in witnesses.jsonl, a sample of each generator within a budget of bytes, and a
shrunk witness for each catalogued fault that those would miss. Users' baselines name them, so none is ever dropped,
and an op is sampled only while it has none.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice, product
from typing import Any

import msgspec
from msgspec.structs import replace

from labelspec.arithmetic.reals import decode_input
from labelspec.cases.case import UNFIT, Case
from labelspec.cases.generated import generated_cases
from labelspec.cases.vectors import VECTOR_ARITHMETICS, Vector, as_lines, frozen_vectors, vector_of
from labelspec.ops import claimed, op_class, reference_op
from labelspec.ops.base import AnyOp
from labelspec.running.causes import causes
from labelspec.running.investigation import Investigation
from labelspec.running.options import Options
from labelspec.running.session import Session
from labelspec_tables import OPS
from tests.candidates import catalogue
from tools.markdown import ROOT

FOLDER = ROOT / "spec/labelspec_tables/vectors"
# Far from the seeds that people pick, so that the generated cases of a run are not these again.
SEED = 10**9
KILOBYTES_FOR_AN_OP = 150

_SCIKIT_LEARN = {"loops": "dropped", "degrees": "column", "zero_degree": "one", "rescale": "end"}
COMMON_DEFINITIONS: dict[str, list[dict[str, Any]]] = {
    "harmonic": [{"boundary": "one-hot", "output": "labels"}],
    "propagate": [
        {"start": "zero"},
        {"start": "zero", "rescale": "never"},
        {"start": "zero", "rescale": "end"},
        {"start": "zero", "steps": "finite"},
        {"start": "zero", "rescale": "never", "steps": "finite"},
    ],
    "spread": [{"loops": "dropped"}, _SCIKIT_LEARN, {"normalization": "row"}],
    "affinity": [{"itself": False}, {"itself": False, "symmetrize": "or"}],
    "pseudo_label": [{"strict_threshold": True, "last_round": "round-cap", "weights": "unit"}],
}
"""Real code often follows these, so each gets some frozen inputs again, with its own outputs."""
LEAST_FOR_A_DEFINITION = 40


def _sources(name: str) -> Iterator[tuple[AnyOp, float]]:
    """Gives each generator with its share of the op's budget."""
    profiles = op_class(name).profiles
    ops = [(claimed(name, "exact", claims), 1.5) for claims in profiles]
    ops += [(claimed(name, "binary64", claims), 3.0) for claims in profiles]
    ops += [(claimed(name, "binary32", claims), 0.6) for claims in profiles]
    if reference_op(name, "binary64").literal:
        ops.append((reference_op(name, "binary64"), 2.5))
    total = sum(weight for _, weight in ops)
    return ((op, weight / total) for op, weight in ops)


def _as_vector(op: AnyOp, given: object, note: str | msgspec.UnsetType = msgspec.UNSET) -> Vector:
    """A floating input is kept as a binary64 vector, which any format that holds it may use."""
    claims = {key: value for key, value in op.declared.items() if key not in ("accuracy", "max_walk")}
    for arithmetic in ("exact",) if op.arithmetic.exact else ("binary64", "exact"):
        try:
            return replace(vector_of(Case.of(reference_op(op.name, arithmetic, claims), given), note), later=True)
        except UNFIT:
            continue
    raise AssertionError(f"no arithmetic takes {given}")


def _sample(op: AnyOp, budget: float) -> Iterator[Vector]:
    left = {"short": 0.45 * budget, "small": 0.2 * budget, "larger": 0.35 * budget}
    for case in islice(generated_cases(op, SEED), 1500):
        tier = "larger" if op.size(case.input) > 8 else "small" if len(case.wire) > 300 else "short"
        if len(case.wire) < min(left[tier] - 200, 9000 if tier == "larger" else 1200):
            vector = _as_vector(op, case.input)
            if (size := len(msgspec.json.encode(vector))) < 4 * len(case.wire) + 500:
                left[tier] -= size
                yield vector


def _chosen_cases() -> Iterator[Vector]:
    for path in ("tests/cases.jsonl", "tools/witnesses.jsonl"):
        for row in msgspec.json.Decoder().decode_lines((ROOT / path).read_bytes()):
            op = reference_op(row["op"], row["arithmetic"])
            yield _as_vector(op, decode_input(msgspec.json.encode(row["input"]), op.input_type), row["note"])


def _witness(fault: type) -> list[Vector]:
    found = (catalogue.first_failure(fault, generated=True, seed=SEED + seed) for seed in count(1))
    result = next(filter(None, islice(found, 40)), None)
    if result is None:
        print(f"No witness for {fault.__name__}: widen a generator, or add one to tools/witnesses.jsonl.")
        return []
    with Session(catalogue.in_process(fault), Options()) as session:
        failure = Investigation(session, next(causes([result]))).run()
    op, note = result.case.op, " ".join((fault.__doc__ or "").split())
    given = decode_input(msgspec.json.encode(failure.input), op.input_type)
    return [_as_vector(op, given, note)] if failure.recurs_alone else []


def _kept() -> Iterator[Vector]:
    """Works out the output and the clauses of each existing vector afresh."""
    for name, arithmetic in product(OPS, VECTOR_ARITHMETICS):
        for vector in frozen_vectors(name, arithmetic):
            op = claimed(name, arithmetic, vector.claims)
            afresh = vector_of(Case.of(op, decode_input(vector.input, op.input_type)), vector.note)
            yield replace(afresh, later=vector.later)


def applies(vector: Vector, claims: dict[str, Any]) -> bool:
    return all(claims.get(name) in values for name, values in (vector.needs or {}).items())


def _for_common_definitions() -> Iterator[Vector]:
    for name, definitions in COMMON_DEFINITIONS.items():
        vectors = frozen_vectors(name, "binary64")
        for claims in definitions:
            op = claimed(name, "binary64", claims)
            served = {bytes(vector.input) for vector in vectors if applies(vector, claims)}
            for source in list(vectors):
                if len(served) < LEAST_FOR_A_DEFINITION and bytes(source.input) not in served:
                    with suppress(*UNFIT):
                        vector = vector_of(Case.of(op, decode_input(source.input, op.input_type)))
                        served.add(bytes(source.input))
                        vectors.append(replace(vector, later=source.later))
                        yield vectors[-1]


def _write(vectors: list[Vector]) -> None:
    distinct = {vector.id: vector for vector in reversed(vectors)}
    ordered = sorted(distinct.values(), key=lambda vector: (len(vector.input), vector.id))
    for arithmetic in VECTOR_ARITHMETICS:
        for name in OPS:
            chosen = (vector for vector in ordered if (vector.arithmetic, vector.op) == (arithmetic, name))
            (FOLDER / arithmetic / f"{name}.jsonl").write_bytes(as_lines(chosen))
    catalogue.forget_cases()


def main() -> None:
    vectors = [*_kept(), *_chosen_cases()]
    for name in OPS:
        if not frozen_vectors(name, "exact"):
            vectors += (
                vector for op, share in _sources(name) for vector in _sample(op, 1000 * KILOBYTES_FOR_AN_OP * share)
            )
    _write(vectors)
    missed = [fault for fault in catalogue.FAULTY.values() if not catalogue.first_failure(fault, frozen=True)]
    vectors += (vector for fault in missed for vector in _witness(fault))
    _write(vectors)
    vectors += _for_common_definitions()
    _write(vectors)
    size = sum(path.stat().st_size for path in FOLDER.rglob("*.jsonl"))
    print(f"{len({v.id for v in vectors}):,} vectors, {len(missed)} of them witnesses, in {size:,} bytes")


if __name__ == "__main__":
    main()
