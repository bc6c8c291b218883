"""An edge list is read whole, with its own weights and direction."""

import csv
import io
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import labelspec
from labelspec.certify.readers.csv_table import CsvTable
from tests.certify.support import BY_NAME, QUARTER, cat_score, refused

HEADER = "source,target,weight\n"


@pytest.mark.parametrize("weights", [("1E+00", "3E+00"), ("1/3", "1/1"), ("10%", "30%"), ("$1", "$3"), ("", "3")])
def test_numbers_under_another_name_are_asked_about(weights, file):
    edges = file("g.csv", "source,target,w\na,b,{}\nb,c,{}\n".format(*weights))
    with refused("(?s)numbers under 'w'.*--weight 'w'.*--unweighted"):
        labelspec.solve(edges, BY_NAME)


def test_the_weight_is_the_users_to_choose(file):
    edges = file("g.csv", "source,target,Weight,cost,note\na,b,1,3,x\nb,c,3,1,y\n")
    assert cat_score(edges) == QUARTER
    assert cat_score(edges, weight="cost") == 3 * QUARTER
    assert cat_score(edges, weight=None) == 2 * QUARTER
    with refused("(?s)no weights under 'price'.*'Weight', 'cost', 'note'"):
        labelspec.solve(edges, BY_NAME, weight="price")
    assert cat_score(file("g.csv", "source,target,note\na,b,friend\nb,c,row 2\n")) == 2 * QUARTER


@pytest.mark.parametrize(
    "edges",
    [
        'source, target, weight\n"a", "b", 1\n"b", "a", 1\n"b", "c", 3\n"c", "b", 3\n',
        '"source" , "target" , "weight"\n "a" ,\t"b" , "1"\n"b" , "c" , 3',
        'source\ttarget\tweight\n"a"\t "b"\t1\nb\tc\t3\n',
        'source,target,weight,note\na,b,1,a 5" disk\nb,c,3,"said ""no"", twice"\n',
        'An "open title\nsource,target,weight\na,b,1\nb,c,3\n',
        "Edges, by Ann, 2024\nsource,target,weight\na,b,1\nb,c,3\n",
    ],
)
def test_quotes_and_titles(edges, file):
    assert cat_score(file("g.csv", edges)) == QUARTER


@pytest.mark.parametrize(
    ("edges", "cause"),
    [
        (
            'source\ttarget\tweight\tnote\na\tb\t1\tok\nb\tc\t1\t"big\nb\td\t2\tok\nd\tc\t2\tok\n',
            "line 3: a quote opens",
        ),
        ('Title\nsource,target,note\na,b,"x\nb,c,ok\nc,a,"y"\n', "line 3: a quote opens"),
        ('source,target,note\na,b,ok\nb,c,"\nb,d,ok\nd,c,"\n', "line 3: the quoted cell .* look like rows"),
        (HEADER + 'a,"b"x,1\nb,c,1\n', "line 2: a quote opens"),
        ("b,c,3\n" + HEADER + "a,b,1\na,c,1\n", "line 1, is a row for 'b' above the header"),
        (HEADER + "a,b,1\nb,c,1e400\n", "line 3: .* too large for binary64"),
        (HEADER + "a,b,7e-324\nb,c,1.2e-323\n", "line 2: .* too small for binary64"),
        ("source,target,weight,weight\na,b,1,2\nb,c,1,1\n", "two columns named 'weight'"),
        ("Source,Target,Type\na,b,Directed\nb,c,Directed\n", "line 2: .* is marked as directed"),
    ],
)
def test_nothing_is_dropped_in_silence(edges, cause, file):
    with refused(cause):
        labelspec.solve(file("g.csv", edges), BY_NAME)


@pytest.mark.parametrize("other", ["b\xa0x", "b x\u200b", "\ufeffb x", "b x\0"], ids=ascii)
def test_names_that_look_the_same_are_refused(other, file):
    with refused("one name in two ways"):
        labelspec.solve(file("g.csv", f"{HEADER}a,b x,1\n{other},c,3\n"), BY_NAME)


@pytest.mark.parametrize(("name", "other"), [("b", "B"), ("b", "b."), ("b", "ｂ"), ("7", "7.0")])
def test_similar_names_are_kept_apart_with_a_warning(name, other, file):
    with pytest.warns(UserWarning, match=f"read as different: '{name}' and '{other}'"):
        assert cat_score(file("g.csv", f"{HEADER}{name},a,1\n{other},c,3\n"), vertex=name) == 1


def test_two_files_may_store_an_accent_differently(file):
    edges = file("g.csv", HEADER + "a,b,1\nb,\xe9,3\n")
    assert cat_score(edges, file("y.csv", "vertex,label\na,cat\ne\u0301,dog\n")) == QUARTER


def test_subnormal_weights_are_read_where_no_digit_is_lost(file):
    assert cat_score(file("g.csv", HEADER + "a,b,1\nb,c,2\na,c,3e-315\n")) == Fraction(1, 3)
    assert cat_score(file("g.csv", HEADER + "a,b,5e-324\nb,c,1.5e-323\n")) == QUARTER


def test_a_list_with_only_some_edges_both_ways_is_asked_about(file):
    edges = file("g.csv", HEADER + "a,b,1\nb,a,1\nc,b,3\nb,b,9\n")
    with refused("(?s)line 4: the edge from 'c' to 'b' is listed one way.*--directed.*--undirected"):
        labelspec.solve(edges, BY_NAME)
    assert cat_score(edges, directed=True) == 1
    assert cat_score(edges, directed=False) == QUARTER


def test_a_matrix_that_contradicts_an_option_is_refused():
    one_way = [[0, 0, 0], [1, 0, 3], [0, 0, 0]]
    assert cat_score(one_way, [0, -1, 1], 1, directed=True) == QUARTER
    with refused("said to be undirected"):
        labelspec.solve(one_way, [0, -1, 1], directed=False)
    with refused("no weight to choose"):
        labelspec.solve(one_way, [0, -1, 1], weight=None)


CELLS = st.text('ab,;\t|" \n\r', max_size=4).map(lambda text: f"x{text}")


@given(
    rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t|"),
    padding=st.sampled_from(["", " "]),
)
def test_cells_come_back_as_they_were_written(rows, delimiter, padding, tmp_path_factory):
    def written(cell):
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerow([cell])
        return padding + text.getvalue().removesuffix("\r\n") + padding

    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_text("\n".join(delimiter.join(map(written, row)) for row in [("p", "q"), *rows]), newline="")
    read = zip(*(column.to_pylist() for column in CsvTable(path, "p", "q").columns), strict=True)
    assert list(read) == [(p.strip(), q.strip()) for p, q in rows]
