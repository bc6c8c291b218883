"""The files of `solve` and `verify`, clean and as people save them."""

import csv
import io
import json
import sys
import zipfile

import networkx as nx
import numpy as np
import pytest
from jsonschema import validate
from scipy import sparse
from scipy.io import mmwrite

import labelspec
from tests.support import ROOT, path_graph
from tests.support import labelspec as run

W = np.array(path_graph(0.5, 1.5))
EXACT = [["1", "0"], ["1/4", "3/4"], ["0", "1"]]
MARKET = "%%MatrixMarket matrix coordinate real symmetric\n% a, b\n\n3 3 2\n2 1 0.1\n3 2 3e-1\n"
EDGES, LABELS = "source,target,weight\n007,7,0.5\n7,NA,1.5\n", "vertex,label\n007,a\nNA,b\n"


def by_name(solution):
    return dict(zip(solution.vertices, solution.scores.astype(str).tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("g.npy", lambda path: np.save(path, W)),
        ("g.npz", lambda path: sparse.save_npz(path, sparse.csc_matrix(W))),
        ("g.npz", lambda path: sparse.save_npz(path, sparse.coo_array((2 * W).astype(int)))),
        ("g.npz", lambda path: sparse.save_npz(path, sparse.dia_array(W.astype("float32")))),
        ("g.mtx", lambda path: mmwrite(path, sparse.coo_array(W))),
        ("g.mtx", lambda path: mmwrite(path, W / 10)),
        ("g.mtx", lambda path: path.write_text(MARKET, encoding="utf-8-sig", newline="\r\n")),
        (
            "g.graphml",
            lambda path: nx.write_graphml(nx.Graph([(2, 1, {"weight": 0.3}), (0, 1, {"weight": 0.1})]), path),
        ),
        ("g.CSV", lambda path: path.write_text("source,target,weight\n2,1,0.3\n0,1,0.1\n")),
    ],
)
def test_every_format_gives_the_same_scores(name, save, tmp_path):
    save(tmp_path / name)
    np.save(tmp_path / "y.npy", [4, -1, 9])
    assert labelspec.solve(tmp_path / name, tmp_path / "y.npy", exact=True).scores.astype(str).tolist() == EXACT


@pytest.mark.parametrize(
    "edges",
    [
        EDGES,
        "\ufeff" + EDGES.replace("\n", "\r\n"),
        EDGES.replace("\n", "\r"),
        EDGES.replace(",", "\t"),
        EDGES.replace(",", ";").replace(".", ","),
        EDGES.replace(",", ", "),
        EDGES.replace("\n", "\n\n,,\n").rstrip(",\n"),
        EDGES.replace("source,target,weight", "My graph\n\nSOURCE,Target,Weight"),
        EDGES + "NA,7,1.5\n7,007,0.5\n7,7,100\n007,NA,0\n",
        'weight,target,source,note\n"0,5",007,7,"two\nlines"\n"1,5",7,NA,\n',
        "source,target,weight\n007,7,1/3\n7,NA,1E0\n",
    ],
)
def test_an_edge_list_as_people_save_it(edges, file):
    solution = labelspec.solve(file("g.csv", edges), file("y.csv", LABELS), exact=True)
    assert by_name(solution) == dict(zip(["007", "7", "NA"], EXACT, strict=True))


def test_no_weights_and_directed_rows(file):
    labels = file("y.csv", LABELS + "7,\n")
    assert by_name(labelspec.solve(file("g.csv", "source,target\n007,7\n7,NA\n"), labels, exact=True))["7"] == [
        "1/2",
        "1/2",
    ]
    assert by_name(labelspec.solve(file("g.csv", EDGES + "NA,7,9\n"), labels, exact=True, directed=True))["7"] == [
        "0",
        "1",
    ]


@pytest.mark.parametrize(
    ("edges", "labels", "cause"),
    [
        (EDGES + "\nNA,7,2\n", LABELS, "line 5: the edge from 'NA' to '7' has another weight, after line 3"),
        (EDGES + "7,NA,1.5\n", LABELS, "is listed again"),
        (EDGES + "7,x,\n", LABELS, "line 4: the weight cell, '', is not a number"),
        (EDGES + "7,,1\n", LABELS, "line 4: the target is empty"),
        (EDGES + "7,x,1,5\n", LABELS, "line 4, has 4 cells"),
        (EDGES + "7,x,-1\n", LABELS, "negative: from '7' to 'x'"),
        (EDGES + "7,x,NaN\nx,7,NaN\n", LABELS, "not finite"),
        (EDGES + "7,x,1e-400\n", LABELS, "too small for binary64"),
        (EDGES + "7,x,7e-324\n", LABELS, "too small for binary64"),
        ("source,target\n007,NA\nx,y\n", LABELS, "can be reached from 'x', 'y'"),
        ('source,target,weight\n007,7,"1,500"\n7,NA,2\n', LABELS, "decimals or thousands"),
        (EDGES.replace("weight", "w"), LABELS, "numbers under 'w'"),
        (EDGES.partition("\n")[2], LABELS, "needs a header"),
        ("source,target,weight\n", LABELS, "no rows"),
        ("", LABELS, "needs a header"),
        (EDGES.encode("utf-16"), LABELS, "not UTF-8"),
        (EDGES + "7,\xe9,1\ne\u0301,7,1\n", LABELS, "one name in two ways"),
        (EDGES, LABELS + "07,a\n", "does not have: '07'"),
        (EDGES, LABELS + "NA,a\n", "line 4: the vertex 'NA' is listed again"),
        (EDGES, LABELS + "7,-1\n", "may mean a class or no label"),
    ],
)
def test_what_is_wrong_or_ambiguous_gets_a_message(edges, labels, cause, file):
    with pytest.raises(labelspec.LabelspecError, match=cause):
        labelspec.solve(file("g.csv", edges), file("y.csv", labels))


@pytest.mark.parametrize(
    ("scores", "outcome"),
    [
        ("vertex,b,a\nNA,1,0\n7,0.75,0.25\n007,0,1\n", "pass"),
        ("Vertex;A;B\n007;1;0\n7;0,25;0,75\nNA;0;1\n", "pass"),
        ("vertex,a,b\n007,1,0\n7,nan,0.75\nNA,0,1\n", "fail"),
        ("vertex,a,b\n007,1,0\nNA,0,1\n", "no row for '7'"),
        ("vertex,a,b\n007,1,0\n7,0,1\n7,0,1\nNA,0,1\n", "more than one row for '7'"),
        ("vertex,a\n007,1\n7,0\nNA,0\n", "needs one column for the class 'b'"),
        ("vertex,a,b,c\n007,1,0,0\n7,0.25,0.75,9\nNA,0,1,0\n", "has the column 'c'"),
    ],
)
def test_scores_are_matched_by_name(scores, outcome, file):
    try:
        found = labelspec.verify(file("g.csv", EDGES), file("y.csv", LABELS), file("s.csv", scores)).verdict
    except labelspec.LabelspecError as problem:
        found = problem.message
    assert outcome in found


def npy_header(shape):
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    return header.getvalue()


def npz(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, value in members.items():
            np.save(saved := io.BytesIO(), value)
            archive.writestr(f"{name}.npy", value if name == "raw" else saved.getvalue())
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.npy", npy_header((10**6, 10**6)), "more than it holds"),
        ("g.npy", npy_header((0,)) * 2, "goes on after its first array"),
        ("g.npz", npz(raw=npy_header((10**11,))), "more than it holds"),
        ("g.npz", npz(format="coo", shape=[10**12] * 2, row=[0], col=[1], data=[1.0]), "the limit is 50,000,000"),
        ("g.npz", npz(format="csr", shape=[3, 3], indptr=[0, 1, 1, 1], indices=[10**8], data=[1.0]), "not a readable"),
        ("g.npz", npz(data=np.array([{}])), "pickled"),
        ("g.npz", npz(W=W), "no sparse matrix"),
        ("g.csv", "0,1,0\n1,0,1\n0,1,0\n", "Save a matrix as .npy"),
        ("g.npz", "text", "not a readable"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 99999999999\n", "more than it holds"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n9999999999 9999999999 0\n", "the limit is"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 1\n2 1 0,5\n", "line 3: '0,5' is not a number"),
        ("g.mtx", "%%MatrixMarket matrix coordinate integer general\n3 3 1\n2 1 1.5\n", "in integer data"),
        ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 1\n2 1 7\n", "entries have values"),
        ("g.graphml", "<graphml", "not a readable"),
        ("g.pickle", "", "not known from its name"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_damaged_and_absurd_files_are_refused(name, content, cause, file):
    with pytest.raises(labelspec.LabelspecError, match=cause):
        labelspec.solve(file(name, content), [0, -1, 1])


def test_arrays_are_refused_where_their_order_is_unknown(file, tmp_path):
    np.save(tmp_path / "s.npy", np.eye(2)[[0, 0, 1]])
    with pytest.raises(labelspec.LabelspecError, match="names and no order"):
        labelspec.verify(file("g.csv", EDGES), file("y.csv", LABELS), tmp_path / "s.npy")
    with pytest.raises(labelspec.LabelspecError, match="as text and another as numbers"):
        labelspec.verify(W, file("y.csv", "vertex,label\n0,2\n2,10\n"), tmp_path / "s.npy")


@pytest.mark.parametrize("options", [(), ("--exact",)])
def test_the_commands_round_trip_and_no_name_becomes_a_formula(options, file, tmp_path):
    file("g.csv", "source,target\n=1+1,@SUM(A1)\n@SUM(A1),'=x\n'=x,-2+3\n")
    file("y.csv", "vertex,label\n=1+1,+cmd\n-2+3,\x1b[2J\n")
    inputs = "--graph", "g.csv", "--labels", "y.csv"
    assert run("solve", *inputs, "--out", "s.csv", *options, cwd=tmp_path).returncode == 0
    rows = list(csv.reader((tmp_path / "s.csv").read_text().splitlines()))
    assert not [cell for row in rows for cell in row if cell[0] in "=+-@"]
    assert run("verify", *inputs, "--scores", "s.csv", cwd=tmp_path).returncode == 0

    # No double is a third, but a fraction may be.
    assert run("verify", *inputs, "--scores", "s.csv", "--tolerance", "0", cwd=tmp_path).returncode == 1 + len(options)
    file("s.csv", (tmp_path / "s.csv").read_text().replace("0.33", "0.34").replace("1/3", "1/2"))
    done = run("verify", *inputs, "--scores", "s.csv", "--json", "r.json", cwd=tmp_path)
    report = json.loads((tmp_path / "r.json").read_text())
    validate(report, json.loads((ROOT / "spec/schemas/verification.json").read_text()))
    assert (done.returncode, report["verdict"], "\x1b" in done.stdout) == (1, "fail", False)
    assert {worst["vertex"] for worst in report["worst"]} == {"@SUM(A1)", "'=x"}


def test_a_command_that_fails_loses_nothing(file, tmp_path):
    (
        file("g.csv", EDGES),
        file("y.csv", LABELS),
        file("r.json", '{"format": "labelspec-verification", "verdict": "pass"}'),
    )
    inputs = "--graph", "g.csv", "--labels", "y.csv"
    assert run("solve", *inputs, "--out", "y.csv", cwd=tmp_path).returncode == 2
    assert (tmp_path / "y.csv").read_text() == LABELS
    assert run("verify", *inputs, "--scores", "missing.csv", "--json", "r.json", cwd=tmp_path).returncode == 2
    assert json.loads((tmp_path / "r.json").read_text())["verdict"] == "error"


def test_solve_replaces_only_scores(file, tmp_path):
    file("g.csv", EDGES), file("y.csv", LABELS), file("other.csv", LABELS)
    solve = "solve", "--graph", "g.csv", "--labels", "y.csv", "--out"
    assert "not a file of scores" in run(*solve, "other.csv", cwd=tmp_path).text
    assert (tmp_path / "other.csv").read_text() == LABELS
    assert [run(*solve, "s.csv", cwd=tmp_path).returncode for _ in range(2)] == [0, 0]


def test_solve_ends_at_once_when_it_is_terminated(file, tmp_path):
    """A handler in Python would wait for compiled code, such as sparse LU, to return."""
    file("g.csv", EDGES), file("y.csv", LABELS)
    script = (
        "import os, labelspec.certify.api as api, labelspec.cli as cli\n"
        "api.solve = lambda *_, **options: os.kill(os.getpid(), 15)\n"
        "cli.main()"
    )
    words = "solve", "--graph", "g.csv", "--labels", "y.csv", "--out", "s.csv"
    assert run(*words, cwd=tmp_path, command=[sys.executable, "-c", script]).returncode == -15
