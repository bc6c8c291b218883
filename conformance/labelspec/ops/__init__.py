"""One module for each op in the tables, which names its Op class OP."""

from importlib import import_module
from typing import Any

from labelspec._support.errors import LabelspecError, suggestion
from labelspec.arithmetic.reals import ARITHMETICS
from labelspec.ops.base import AnyOp
from labelspec_tables import OPS, claims_of


def op_class(name: str) -> type[AnyOp]:
    if name not in OPS:
        raise LabelspecError(f"There is no op {name!r}.", suggestion(name, OPS))
    found: type[AnyOp] = import_module(f"{__name__}.{name}").OP
    return found


def claimed(name: str, arithmetic: str, claims: dict[str, Any]) -> AnyOp:
    kind = op_class(name)
    if arithmetic not in ARITHMETICS:
        hint = suggestion(arithmetic.replace("float", "binary"), ARITHMETICS)
        raise LabelspecError(f"There is no arithmetic {arithmetic!r}.", hint)
    return kind(ARITHMETICS[arithmetic], claims)


def reference_op(name: str, arithmetic: str, claims: dict[str, Any] | None = None) -> AnyOp:
    """Gives the op as the reference offers it. In binary64 it is literal wherever that can be claimed."""
    literal = arithmetic == "binary64" and "literal" in claims_of(name)
    return claimed(name, arithmetic, ({"literal": True} if literal else {}) | (claims or {}))
