"""`solve` and `verify` on large graphs, beside the fastest solvers that prove nothing."""

import time
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pytest
from scipy import io, sparse
from sklearn.datasets import load_digits, load_sample_image
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelPropagation

import labelspec
from tests.benchmarks import graphs
from tests.benchmarks.graphs import knn, some_labels

pytestmark = pytest.mark.thorough

PEER = Path(__file__).with_name("peer_script.py")
INPUTS = "--graph", "g.npz", "--labels", "y.npy"
SOLVE = "-m", "labelspec", "solve", *INPUTS, "--out", "ours.npy"
VERIFY = "-m", "labelspec", "verify", *INPUTS, "--scores", "theirs.npy"


def labeled(make, classes):
    return lambda n: (make(n), some_labels(n, classes=classes))


# Each peer has about the loosest tolerance that brings it to 1e-6. For `verify` its scores must be right,
# so it gets a tenth of that. The peers left out are far slower on that kind.
KINDS = {
    "knn-3": (400_000, labeled(knn, 3), {"cholmod": 0, "rslab": 0, "apxchol": 1e-7}),
    "knn-60": (200_000, labeled(knn, 60), {"cholmod": 0, "rslab": 0, "apxchol": 1e-8}),
    "clusters-48": (100_000, partial(graphs.clusters, classes=48), {"apxchol": 1e-6, "jacobi": 1e-8}),
    "picture-3": (490_000, partial(graphs.picture, classes=3), {"cholmod": 0, "rslab": 0, "apxchol": 1e-10}),
    "heavy-tailed-20": (300_000, labeled(graphs.heavy_tailed, 20), {"jacobi": 1e-7, "apxchol": 1e-7}),
    "clusters-100": (50_000, partial(graphs.clusters, classes=100), {"apxchol": 1e-6, "jacobi": 1e-8}),
    "picture-8": (250_000, partial(graphs.picture, classes=8), {"cholmod": 0, "rslab": 0, "apxchol": 1e-10}),
    "photograph-4": (427 * 640, labeled(graphs.photograph, 4), {"cholmod": 0, "rslab": 0, "apxchol": 1e-9}),
    "volume-6": (70**3, labeled(graphs.volume, 6), {"apxchol": 1e-8, "jacobi": 1e-9}),
}
SHAPES = {
    "knn": labeled(knn, 3),
    "directed-knn": labeled(partial(knn, directed=True), 3),
    "clusters": partial(graphs.clusters, classes=6),
    "picture": partial(graphs.picture, classes=3),
    "heavy-tailed": labeled(graphs.heavy_tailed, 3),
    "sparse-random": labeled(graphs.sparse_random, 3),
    "hubs": labeled(graphs.hubs, 3),
    "two-arcs": labeled(partial(graphs.directed_ring, shortcut=1), 3),
    "ring": lambda n: (graphs.directed_ring(n), some_labels(n, 3)),
    "path": labeled(lambda n: sparse.diags_array([np.ones(n - 1)] * 2, offsets=[1, -1], format="csr"), 3),
}


@lru_cache(maxsize=1)
def graph(kind, n):
    return KINDS[kind][1](n)


def save(folder, W, labels):
    sparse.save_npz(folder / "g.npz", W, compressed=False)
    np.save(folder / "y.npy", labels)


def memory(ours, theirs):
    return f"{ours} MB" + (f" against {theirs} MB" if theirs else "")


def seconds(task):
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


@pytest.fixture(scope="module")
def fastest_peers():
    return {}


@pytest.mark.parametrize("job", ["solve", "verify"])
@pytest.mark.parametrize("kind", KINDS)
def test_beside_the_fastest_peer(kind, job, fastest_peers, race, command, sized, tmp_path):
    if sized(False, kind != "knn-3"):
        pytest.skip("one kind is enough to show that it runs")
    n, _, peers = KINDS[kind]
    save(tmp_path, *graph(kind, sized(n, 400)))
    peers = sized(peers, {"jacobi": 1e-12})

    def peer(name):
        return command(PEER, name, "g.npz", "y.npy", "theirs.npy", peers[name] / (10 if job == "verify" else 1))

    def ours():
        (tmp_path / "ours.npy").unlink(missing_ok=True)
        return command(*(SOLVE if job == "solve" else VERIFY))

    if kind not in fastest_peers:
        fastest_peers[kind] = min(peers, key=lambda name: seconds(partial(peer, name)))
    race(ours, partial(peer, fastest_peers[kind]), note=lambda *peaks: f"{fastest_peers[kind]}; {memory(*peaks)}")
    if job == "solve":
        assert abs(np.load(tmp_path / "ours.npy") - np.load(tmp_path / "theirs.npy")).max() <= 1e-5


@pytest.mark.parametrize("shape", SHAPES)
def test_a_quarter_of_the_vertices_against_all(shape, race, sized):
    """The ratio is how many times longer the whole takes."""
    small, large = (SHAPES[shape](sized(n, n // 100)) for n in (100_000, 400_000))
    _, solution = race(lambda: labelspec.solve(*small), lambda: labelspec.solve(*large), note=lambda _, s: s.method)
    assert solution.bound <= 1e-6


@pytest.mark.parametrize("n", [2000, 10_000])
def test_elimination_of_a_dense_graph(n, race, sized):
    points = np.random.default_rng(3).normal(size=(sized(n, 100), 30))
    points[:50] = 3 + points[:50] / 100
    W, labels = rbf_kernel(points, gamma=2.5), np.append([-1] * 50, some_labels(len(points) - 50, 40, classes=10))
    solution, _ = race(lambda: labelspec.solve(W, labels), rounds=1, note=lambda s, _: f"bound {s.bound:.1e}")
    assert solution.method == "elimination with no subtraction"


def test_elimination_of_a_graph_of_pixels(race, sized):
    step = sized(3, 20)
    image = load_sample_image("flower.jpg")[::step, ::step] / 255
    places = np.indices(image.shape[:2]).reshape(2, -1).T / image.shape[1]
    W = sparse.csr_array(kneighbors_graph(np.hstack([image.reshape(-1, 3), places]), 10, mode="distance"))
    W.data = np.exp(-((4 * W.data / np.median(W.data)) ** 2))
    W, labels = W.maximum(W.T), some_labels(W.shape[0], 30)
    solution, _ = race(lambda: labelspec.solve(W, labels), rounds=1, note=lambda s, _: f"bound {s.bound:.1e}")
    assert solution.method == "elimination with no subtraction"


def test_a_model_against_its_own_fit(race, sized):
    X, y = (part[: sized(None, 200)] for part in load_digits(return_X_y=True))
    y[len(y) // 10 :] = -1
    model = LabelPropagation()
    result, _ = race(lambda: labelspec.verify(model, y), lambda: model.fit(X / 16, y), note=lambda r, _: r.summary)
    assert result.verdict == "fail"


@pytest.mark.parametrize("n", [40_000, 400_000])
@pytest.mark.parametrize("name", ["g.csv", "g.mtx"])
def test_text_files(name, n, race, command, sized, tmp_path):
    W, labels = graph("knn-3", sized(n, 400))
    save(tmp_path, W, labels)
    edges = sparse.triu(W).tocoo()
    if name == "g.mtx":
        io.mmwrite(tmp_path / name, W)
    else:
        rows = np.column_stack([edges.row, edges.col, edges.data])
        np.savetxt(tmp_path / name, rows, "%d,%d,%.17g", header="source,target,weight", comments="")
    text = "-m", "labelspec", "solve", "--graph", name, "--labels", "y.npy", "--out", "ours.csv"
    race(lambda: command(*text), lambda: command(*SOLVE), note=memory)
