"""A wire candidate for `risk` that misbehaves as its first argument says. It writes its processes' ids to `pids`."""

import json
import os
import subprocess
import sys
import time
from fractions import Fraction

MODE = sys.argv[1]
HELLO = {"protocol": 1, "name": "rude", "arithmetic": "exact", "ops": {"risk": {}}}
NASTY = "\x1b]0;title\x07[red]</script><img src=x onerror=alert(1)>]]>&\x00\u202e\n::error::"
HELLOS = {
    "misspelt-op": HELLO | {"ops": {"riks": {}}},
    "misspelt-claim": HELLO | {"ops": {"harmonic": {"boundry": "real"}}},
    "bad-claim": HELLO | {"ops": {"harmonic": {"accuracy": 0.5}}},
    "literal-exact": HELLO | {"ops": {"solve": {"literal": True}}},
    "no-ops": HELLO | {"ops": {}},
    "protocol-2": HELLO | {"protocol": 2},
    "float64": HELLO | {"arithmetic": "float64"},
    "nasty": HELLO | {"name": NASTY, "version": NASTY, "notes": [NASTY]},
}
OUTPUTS = {
    "wrong-shape": '{"risks": ["1"]}',
    "no-field": "{}",
    "zero-denominator": '{"risks": ["1/0", "1"]}',
    "huge-exponent": '{"risks": [1e999999999, "1"]}',
    "huge-exponent-text": '{"risks": ["1e999999999", "1"]}',
    "deep": "[" * 200_000 + "]" * 200_000,
    "deep-field": '{"risks": ' + "[" * 300 + "]" * 300 + "}",
    "bloated": '{"risks": [' + '"1",' * 400_000 + '"1"]}',
}


def note(pid):
    with open("pids", "a") as file:  # noqa: PTH123
        print(pid, file=file)


def risks(given):
    rule = list(zip(given["probabilities"], given["predictors"], strict=True))
    return [
        str(
            sum(
                Fraction(q) * Fraction(m)
                for q, g in rule
                for m, a, b in zip(given["mass"], g, given[h], strict=True)
                if a != b
            )
        )
        for h in ("h0", "h1")
    ]


def misbehave(request, count):
    if MODE == "orphan":
        note(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
    if MODE in ("crash", "orphan") or (MODE == "crash-past-4" and len(request["input"]["mass"]) > 4):
        sys.exit("giving up")
    if MODE == "segfault":
        os.kill(os.getpid(), 11)
    if MODE == "hang" or (MODE == "wrong-then-hang" and count == 20):
        open("hanging", "w").close()  # noqa: PTH123
        time.sleep(600)
    while MODE in ("endless-line", "endless-stderr"):
        (sys.stdout if MODE == "endless-line" else sys.stderr).write("1" * 65536)
    if MODE == "stderr-flood":
        sys.stderr.write("noise " * 100_000)
    if MODE == "chatter":
        print("solving...")
    if MODE == "not-utf8":
        os.write(1, b'{"id": "\xff"}\n')
    if MODE == "nasty":
        print(NASTY, file=sys.stderr, flush=True)


def reply(request):
    output = OUTPUTS.get(MODE) or json.dumps({"risks": risks(request["input"]), "unknown": 1})
    if MODE == "nasty":
        return json.dumps({"id": request["id"], "error": NASTY, "warnings": [NASTY]})
    if MODE == "wrong-then-hang":
        output = '{"risks": ["0", "0"]}'
    return f'{{"id": {json.dumps("x" if MODE == "wrong-id" else request["id"])}, "output": {output}}}'


def main():
    note(os.getpid())
    if MODE in ("mute", "slow-start"):
        time.sleep(600 if MODE == "mute" else 1.5)
    if MODE == "banner":
        print("Welcome!", flush=True)
    for count, request in enumerate(map(json.loads, sys.stdin)):
        if request["op"] == "hello":
            print(json.dumps(HELLOS.get(MODE, HELLO)), flush=MODE != "unflushed-hello")
        else:
            misbehave(request, count)
            print(reply(request), end="\r\n" if MODE == "crlf" else "\n", flush=MODE != "unflushed")
    if MODE == "lingers":
        time.sleep(600)


main()
