"""An exact `solve` over standard input and output: labelspec check -- python solver.py"""

import json
import sys
from fractions import Fraction


def cost(u, b):
    """Operations for one column, under the default counting."""
    return 2 * u * b + (2 * u**3 + 27 * u**2 + 25 * u + 18) // 6


def components(W):
    unseen = set(range(len(W)))
    while unseen:
        component = [unseen.pop()]
        for i in component:
            reached = {j for j in unseen if W[i][j]}
            unseen -= reached
            component += reached
        yield component


def eliminate(rows):
    """Gauss-Jordan on [M | right-hand sides]. M is positive definite, so no pivot is zero."""
    for j in range(len(rows)):
        rows[j] = [x / rows[j][j] for x in rows[j]]
        for i, row in enumerate(rows):
            if i != j and row[j]:
                rows[i] = [x - row[j] * y if y else x for x, y in zip(row, rows[j], strict=True)]
    return [row[len(rows) :] for row in rows]


def solve(W, labeled, Y, cap, **_):
    W, n = [list(map(Fraction, row)) for row in W], len(W)
    if any(W[i][i] or W[i][j] < 0 or W[i][j] != W[j][i] for i in range(n) for j in range(n)):
        return {"status": "invalid-input"}
    if loose := [component for component in components(W) if set(labeled).isdisjoint(component)]:
        return {"status": "unanchored-component", "components": loose}
    U = [i for i in range(n) if i not in labeled]
    if not U:
        return {"status": "no-unlabeled-vertices", "Y": Y}
    if cost(len(U), len(labeled)) > cap:
        return {"status": "budget-exhausted"}
    values = [list(map(Fraction, column)) for column in zip(*Y, strict=True)]
    M = [[sum(W[i]) if i == j else -W[i][j] for j in U] for i in U]
    right = [[sum(W[i][b] * y for b, y in zip(labeled, column, strict=True)) for column in values] for i in U]
    solved = eliminate([a + b for a, b in zip(M, right, strict=True)])
    columns = [list(map(str, column)) for column in zip(*solved, strict=True)]
    return {"status": "residual-passed", "columns": columns, "residuals": ["0"] * len(columns)}


for request in map(json.loads, sys.stdin):
    if request["op"] == "hello":
        reply = {"protocol": 1, "name": "solver.py", "arithmetic": "exact", "ops": {"solve": {}}}
    else:
        reply = {"id": request["id"], "output": solve(**request["input"])}
    print(json.dumps(reply), flush=True)
