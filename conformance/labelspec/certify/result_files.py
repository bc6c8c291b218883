"""The files that `--out` and `--details` write, and tests of whether an existing file is one."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from labelspec._support.errors import LabelspecError
from labelspec._support.outputs import OutputFile, opens_with
from labelspec.certify.arrays import Array
from labelspec.certify.graph import UNLABELED, LabeledGraph
from labelspec.certify.readers.formulas import escaped
from labelspec.certify.readers.numpy_files import read_npy
from labelspec.certify.readers.paths import extension, reading
from labelspec.certify.solution import LOOSEST_BOUND, CertifiedScores
from labelspec.certify.verification import Judgement, vertex_errors

_FIRST_HEADER = "vertex"


def is_array_file(path: Path) -> bool:
    return extension(path, "result", (".npy", ".csv"), packable=False) == ".npy"


def _fraction_text(value: Fraction) -> str:
    """Python's own str() stops at 4,300 digits."""
    from flint import fmpz

    numerator = str(fmpz(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{fmpz(value.denominator)}"


def _as_csv(vertices: Sequence[Any], header: Sequence[Any], columns: Iterable[Any]) -> Iterator[bytes]:
    """A NaN or a None becomes an empty cell."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    # The writer quotes a line break in a class only if it is part of its own line ending, which is CRLF by default.
    first_line = io.StringIO()
    csv.writer(first_line).writerow([_FIRST_HEADER, *map(escaped, header)])
    yield first_line.getvalue().removesuffix("\r\n").encode() + b"\n"

    names = np.arange(len(vertices)) if isinstance(vertices, range) else list(map(escaped, vertices))
    arrays = [pa.array(column, from_pandas=True) for column in (names, *columns)]
    content = io.BytesIO()
    table = pa.table(arrays, names=[str(index) for index in range(len(arrays))])
    arrow_csv.write_csv(table, content, arrow_csv.WriteOptions(include_header=False))
    yield content.getvalue()


def _scores_as_csv(result: CertifiedScores) -> Iterator[bytes]:
    columns: Iterable[Any] = result.scores.T
    if result.scores.dtype == object:
        columns = ([_fraction_text(x) if isinstance(x, Fraction) else None for x in column] for column in columns)
    return _as_csv(result.vertices, result.classes, columns)


def _as_npy(scores: Array) -> Iterator[bytes | memoryview]:
    """`np.save` into memory would copy the scores."""
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(scores))
    yield header.getvalue()
    yield scores.data


def scores_output(path: Path, given: LabeledGraph | None = None) -> OutputFile:
    """Distributions are told by their values. Other scores are told by the graph and labels that they are for."""
    names, classes = (given.graph.names, given.labels.classes) if given else ((), [])

    def is_ours(path: Path) -> bool:
        scores = _scores_in(path)
        if scores is None or _could_be_solved(scores):
            return scores is not None
        if scores.shape != (len(names), len(classes)) or scores.dtype != np.float64 or np.isnan(scores).all():
            return False
        return is_array_file(path) or opens_with(re.escape(next(_as_csv((), classes, ()))[:1000]))(path)

    return OutputFile(path, "a file of scores", is_ours)


def write_scores(output: OutputFile, result: CertifiedScores) -> None:
    output.write(*(_as_npy(result.scores) if is_array_file(output.path) else _scores_as_csv(result)))


def predictions_output(path: Path) -> OutputFile:
    extension(path, "details", (".csv",), packable=False)
    return OutputFile(path, "a file of details from solve", opens_with(rb"vertex,label,too_close,"))


def details_output(path: Path) -> OutputFile:
    extension(path, "details", (".csv",), packable=False)
    return OutputFile(path, "a file of details from verify", opens_with(rb"vertex,error,given_class,"))


def _class_names(names: Sequence[Any], codes: Array) -> Array:
    return np.array([*map(escaped, names), None], dtype=object)[codes]


def write_predictions(output: OutputFile, result: CertifiedScores) -> None:
    assert result.predicted
    labels = _class_names(result.classes, result.predicted.codes)
    columns = labels, result.too_close, ~result.unreached
    output.write(*_as_csv(result.vertices, ["label", "too_close", "reaches_label"], columns))


def write_details(output: OutputFile, judgement: Judgement) -> None:
    findings, system, classes = judgement.findings, judgement.truth.system, judgement.given.labels.classes
    standing = np.where(findings.is_wrong, 0, np.where(findings.is_right, 1, 2))
    standing[(findings.true == UNLABELED) & ~findings.is_wrong] = UNLABELED
    columns = {
        "error": vertex_errors(findings, system),
        "given_class": _class_names(classes, findings.given),
        "true_class": _class_names(classes, findings.true),
        "reaches_label": ~system.unreached,
        "label_is": _class_names(["wrong", "right", "too close"], standing),
    }
    output.write(*_as_csv(judgement.given.graph.names, list(columns), columns.values()))


def _scores_in_csv(path: Path) -> Array | None:
    from labelspec.certify.readers.tables import read_table

    with path.open("rb") as file:
        start = f"{_FIRST_HEADER},".encode()
        if file.read(len(start)) != start:
            return None
    table = read_table(path, _FIRST_HEADER)
    # A labels file in which every label is 1 has the form of scores for a class named label.
    if [cell.casefold() for cell in table.header[1:]] == ["label"]:
        return None
    return np.column_stack([table.scores(index, exact=False) for index in range(1, len(table.header))])


def _could_be_solved(scores: Array) -> bool:
    """Each row is a distribution, to within the bound, and each class has the 1 of a labeled vertex."""
    if scores.ndim != 2 or scores.dtype != np.float64 or not scores.size:
        return False
    if not (np.fmin.reduce(scores, axis=None) >= 0 and (np.fmax.reduce(scores, axis=0) == 1).all()):
        return False
    sums_to_one = abs(scores @ np.ones(scores.shape[1]) - 1) <= scores.shape[1] * LOOSEST_BOUND
    # Any other row must be that of a vertex that reaches no label.
    return bool(np.isnan(scores[~sums_to_one]).all())


def _scores_in(path: Path) -> Array | None:
    """A file that cannot be read has none."""
    try:
        with reading(path):
            if not path.is_file():
                return None
            return read_npy(path) if is_array_file(path) else _scores_in_csv(path)
    except LabelspecError:
        return None
