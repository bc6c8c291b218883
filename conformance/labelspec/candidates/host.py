"""A Python object behind the wire protocol."""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from labelspec._support.errors import LabelspecError, describe, suggestion
from labelspec._support.text import encodable
from labelspec.candidates.messages import PROTOCOL, Hello, Reply, Request, line_of
from labelspec.candidates.offered import offered_ops
from labelspec.candidates.python_values import arguments, decoded, to_wire, with_vectors_flat
from labelspec_tables import CLAIMS

_LONGEST_SENT_IN_EVERY_FORM = 2**20
"""Several replies to a longer request would take too long, and not fit on a line."""


def encoded_output(op: str, output: object, arithmetic: str) -> msgspec.Raw:
    flat = with_vectors_flat(op, output) if isinstance(output, Mapping) else output
    return msgspec.Raw(msgspec.json.encode(to_wire(flat, arithmetic == "exact")))


class Host:
    def __init__(self, candidate: object):
        claims = getattr(candidate, "claims", {})
        if not isinstance(claims, Mapping):
            raise LabelspecError("The candidate's `claims` must map the name of an op to its claims.")
        self._functions, namesakes = offered_ops(candidate, claims)
        for op in claims:
            if op not in self._functions:
                nested = f'Claims go under their op, as in claims = {{"harmonic": {{"{op}": …}}}}.'
                hint = nested if any(claim.name == op for claim in CLAIMS) else suggestion(op, self._functions)
                raise LabelspecError(f"`claims` names {op!r}, for which there is no function.", hint)
        self._takes_array_forms = bool(getattr(candidate, "array_forms", False))
        self.hello = Hello(
            PROTOCOL,
            {op: msgspec.to_builtins(claims.get(op, {}), enc_hook=float) for op in self._functions},
            name=encodable(str(getattr(candidate, "name", getattr(candidate, "__name__", type(candidate).__name__)))),
            version=str(getattr(candidate, "version", "")),
            arithmetic=getattr(candidate, "arithmetic", "binary64"),
            notes=[*(encodable(str(note)) for note in getattr(candidate, "notes", ())), *namesakes],
        )

    def _call(self, op: str, given: dict[str, Any]) -> Reply:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            # These concern the candidate's dependencies, and say nothing about its answer.
            warnings.simplefilter("ignore", DeprecationWarning)
            warnings.simplefilter("ignore", FutureWarning)
            try:
                reply = Reply(output=encoded_output(op, self._functions[op](**given), self.hello.arithmetic))
            except Exception as problem:
                reply = Reply(error=describe(problem))
        said = dict.fromkeys(encodable(f"{warning.category.__name__}: {warning.message}") for warning in caught)
        return replace(reply, warnings=list(said)) if said else reply

    def respond(self, line: bytes) -> bytes:
        request = msgspec.json.decode(line, type=Request)
        if request.op == "hello":
            return line_of(self.hello)
        fresh_arguments = partial(arguments, decoded(request.input, self.hello.arithmetic), self.hello.arithmetic)
        reply, differing = self._call(request.op, fresh_arguments()), {}
        if self._takes_array_forms and len(line) < _LONGEST_SENT_IN_EVERY_FORM:
            from labelspec.candidates.array_forms import other_forms

            replies = ((form, self._call(request.op, given)) for form, given in other_forms(fresh_arguments))
            differing = {form: other for form, other in replies if other != reply}
        return line_of(replace(reply, id=request.id, other_forms=differing))
