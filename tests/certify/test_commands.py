"""The options of `solve` and `verify`, the names of their files, and the file that `solve` writes."""

import json
import os

import numpy as np
import pytest
from typer.testing import CliRunner

import labelspec
from labelspec.certify.result_files import scores_output
from labelspec.cli import app
from tests.certify.support import BY_NAME, refused
from tests.support import path_graph

EDGES = "source,target,weight\na,b,1\nb,c,3\n"
LABELS = "vertex,label\na,cat\nc,dog\n"


def is_scores_file(path):
    return scores_output(path).is_ours(path)


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return done.exit_code


@pytest.mark.parametrize(
    ("options", "row"),
    [
        (("--weight", "w", "--undirected"), '"b","1/4","3/4"'),
        (("--unweighted", "--undirected"), '"b","1/2","1/2"'),
        (("--weight", "w", "--directed"), '"b","1","0"'),
    ],
)
def test_the_options_answer_each_question(options, row, file, tmp_path):
    graph, labels = file("g.csv", "source,target,w\na,b,1\nb,a,1\nc,b,3\n"), file("y.csv", LABELS + "b,NA\n")
    inputs = "--graph", graph, "--labels", labels, "--unlabeled", "?", "--unlabeled", "NA", *options
    assert command("solve", *inputs, "--exact", "--out", tmp_path / "s.csv") == 0
    assert row in (tmp_path / "s.csv").read_text().splitlines()
    assert command("verify", *inputs, "--scores", tmp_path / "s.csv") == 0
    with refused("contradict"):
        command("verify", *inputs, "--scores", tmp_path / "s.csv", "--weight", "w", "--unweighted")


@pytest.mark.parametrize("name", ["two\nlines", "two\rlines", "two\r\nlines", 'a "b", c;d', "vertex", "=1+1"])
def test_verify_reads_whatever_class_solve_writes(name, file, tmp_path):
    quoted = name.replace('"', '""')
    inputs = "--graph", file("g.csv", EDGES), "--labels", file("y.csv", f'vertex,label\na,"{quoted}"\nc,dog\n')
    assert command("solve", *inputs, "--out", tmp_path / "s.csv") == 0
    assert command("verify", *inputs, "--scores", tmp_path / "s.csv") == 0
    assert is_scores_file(tmp_path / "s.csv")


@pytest.mark.parametrize("option", ["--graph", "--labels", "--scores"])
@pytest.mark.parametrize("name", ["loop.csv", "loop.npy", os.fsdecode(b"missing-\xff.csv")], ids=ascii)
def test_an_input_that_leads_nowhere_gets_a_message(option, name, file, tmp_path):
    if name.startswith("loop"):
        (tmp_path / name).symlink_to(name)
    inputs = {"--graph": file("g.csv", "source,target\n0,1\n"), "--labels": file("y.csv", "vertex,label\n0,x\n")}
    inputs |= {"--scores": tmp_path / "s.csv", option: tmp_path / name, "--json": tmp_path / "r.json"}
    with refused("Cannot read"):
        command("verify", *(word for pair in inputs.items() for word in pair))
    assert "Cannot read" in json.loads((tmp_path / "r.json").read_text())["summary"]


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_plain_line(file, tmp_path):
    inputs = "--graph", file("g.csv", EDGES), "--labels", file("y.csv", LABELS + "b,Cat\n"), "--out", tmp_path / "s.csv"
    done = CliRunner().invoke(app, ["solve", *map(str, inputs)])
    assert done.exit_code == 0
    assert f"Warning: {tmp_path}/y.csv has similar names, which are read as different: 'cat' and 'Cat'." in done.stderr


def test_file_names_need_not_be_utf8(file, tmp_path):
    graph, labels, scores = (os.fsdecode(name + b"\xff.csv") for name in (b"g", b"y", b"s"))
    inputs = "--graph", file(graph, EDGES), "--labels", file(labels, LABELS)
    assert command("solve", *inputs, "--out", tmp_path / scores) == 0
    assert command("verify", *inputs, "--scores", tmp_path / scores) == 0


@pytest.mark.parametrize(("name", "exact"), [("s.npy", False), ("s.csv", False), ("s.csv", True)])
@pytest.mark.parametrize("labels", [[0, -1, 1], [0, -1, -1]])
def test_what_solve_writes_is_a_scores_file(name, exact, labels, tmp_path):
    labelspec.solve(path_graph(1, 2), labels, exact=exact, out=tmp_path / name)
    assert is_scores_file(tmp_path / name)


@pytest.mark.parametrize(
    "content",
    [
        EDGES,
        LABELS,
        "vertex,label\na,1\nb,1\n",
        "vertex,x,y\na,1,1\nb,0,1\n",
        "vertex,x,y\na,1,0\nb,0.3,\nc,0,1\n",
        "vertex,x\n",
        "",
        b"vertex,\xff\n",
    ],
)
def test_other_text_is_not_a_scores_file(content, file):
    assert not is_scores_file(file("s.csv", content))
    assert not is_scores_file(file("s.npy", content))


@pytest.mark.parametrize("array", [[0, -1, 1], path_graph(1.0, 1.0), [[0.5, 0.5]], np.eye(2, dtype=int), [[np.nan]]])
def test_other_arrays_are_not_a_scores_file(array, tmp_path):
    np.save(tmp_path / "s.npy", array)
    assert not is_scores_file(tmp_path / "s.npy")


def test_only_a_regular_file_with_a_known_name_is_a_scores_file(file, tmp_path):
    labelspec.solve(file("g.csv", EDGES), BY_NAME, out=tmp_path / "s.csv")
    os.mkfifo(tmp_path / "pipe.csv")
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    for path in ((tmp_path / "s.csv").rename(tmp_path / "s.py"), *(tmp_path / n for n in ("pipe.csv", "loop.csv"))):
        assert not is_scores_file(path)
