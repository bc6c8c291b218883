"""Between the wire's JSON and the values that a Python candidate takes and gives."""

import math
import numbers
from collections.abc import Iterable, Mapping
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any

import msgspec

_BYTES_OF_A_LARGE_TABLE = 2**20


@lru_cache(maxsize=4096)
def _fraction(text: str) -> Fraction | str:
    if text[-1:].isalpha():
        return text  # a word, such as a kernel's name
    numerator, _, denominator = text.partition("/")
    return Fraction(int(numerator), int(denominator or 1))


def _with_fractions(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_fractions(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_fraction if value and isinstance(value[0], str) else _with_fractions, value))
    return _fraction(value) if isinstance(value, str) else value


def _with_arrays(value: Any, arithmetic: str) -> Any:
    import numpy as np  # an exact candidate starts faster without it

    if isinstance(value, dict):
        from scipy.sparse import csr_array

        n, data = len(value["indptr"]) - 1, np.array(value["data"], "float32" if arithmetic == "binary32" else float)
        return csr_array((data, np.array(value["indices"], np.int32), np.array(value["indptr"], np.int32)), (n, n))
    if not isinstance(value, list):
        return value
    # The harness writes each real with a point or an exponent, and each index without.
    array = np.array(value, dtype=None if value else np.int64)
    return array.astype(np.float32) if arithmetic == "binary32" and array.dtype.kind == "f" else array


def decoded(wire: msgspec.Raw, arithmetic: str) -> dict[str, Any]:
    """Row by row, a large table never becomes millions of Python objects at once."""

    def value_of(text: msgspec.Raw) -> Any:
        if arithmetic == "exact" or len(text) < _BYTES_OF_A_LARGE_TABLE or bytes(memoryview(text)[:2]) != b"[[":
            return msgspec.json.decode(text)
        import numpy as np

        return [np.array(msgspec.json.decode(row)) for row in msgspec.json.decode(text, type=list[msgspec.Raw])]

    return {name: value_of(text) for name, text in msgspec.json.decode(wire, type=dict[str, msgspec.Raw]).items()}


def arguments(given: dict[str, Any], arithmetic: str) -> dict[str, Any]:
    if arithmetic == "exact":
        return {name: _with_fractions(value) for name, value in given.items()}
    arrays = {name: _with_arrays(value, arithmetic) for name, value in given.items()}
    if given.get("queries") == []:
        arrays["queries"] = arrays["points"][:0]  # An empty list does not show its width.
    return arrays


def _ratio(numerator: int, denominator: int, exact: bool) -> int | float | str:
    """A whole number is written as one, since it may be an index."""
    if denominator == 1 and abs(numerator) < 2**53:
        return numerator
    return f"{numerator}/{denominator}" if exact else numerator / denominator


def _symbolic(value: Any, exact: bool) -> Any:
    if not exact or value.is_Float:
        return to_wire(float(value), exact)
    square = value**2 if (value**2).is_Rational else (value**2).simplify()
    # Asked of the root itself, SymPy sometimes factors the radicand, and 1.14 raises for some long ones.
    sign = "-" if value.evalf().is_negative else ""
    return f"{sign}sqrt({square})" if square.is_Rational else str(value)


def _large_table(table: Any) -> Any:
    """Writes finite floats as `to_wire` does, without a call for each."""
    table = table.__array__().astype(float)
    entries, is_whole = table.astype(object), (table == table.round()) & (abs(table) < 2**53)
    entries[is_whole] = table[is_whole].astype("int64")
    return entries.tolist()


def _is_a_large_finite_table(value: Any) -> bool:
    is_numpy = type(value).__module__ == "numpy" and hasattr(value, "shape")
    return bool(is_numpy and value.size > 256 and value.dtype.kind in "fiu" and (abs(value) < math.inf).all())


def to_wire(value: Any, exact: bool) -> Any:
    """A float from an exact candidate stands for its exact value, and is judged as that."""
    kind = type(value)
    if kind is Fraction or kind is int:
        return _ratio(value.numerator, value.denominator, exact)
    if kind is float:
        if not math.isfinite(value):
            return str(value)
        return to_wire(Fraction(value), exact) if exact or value.is_integer() else value
    if kind is list or kind is tuple:
        return [to_wire(item, exact) for item in value]
    if isinstance(value, Enum):
        return to_wire(value.value, exact)
    if value is None:
        return None
    if isinstance(value, str):
        return str(value)
    if isinstance(value, Mapping):
        return {str(name): to_wire(item, exact) for name, item in value.items()}
    if hasattr(value, "dtype") and isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        return to_wire(float(value), exact)
    if hasattr(value, "toarray"):
        return to_wire(value.toarray(), exact)
    if not exact and _is_a_large_finite_table(value):
        return _large_table(value)
    if hasattr(value, "tolist"):
        return to_wire(value.tolist(), exact)
    if isinstance(value, numbers.Rational) or (hasattr(value, "denominator") and not callable(value.denominator)):
        return _ratio(int(value.numerator), int(value.denominator), exact)
    if hasattr(value, "free_symbols"):
        return _symbolic(value, exact)
    if isinstance(value, Iterable):
        return [to_wire(item, exact) for item in value]
    if hasattr(value, "as_integer_ratio") and math.isfinite(value):
        return to_wire(Fraction(*value.as_integer_ratio()), exact)
    return to_wire(float(value), exact)


def _flattened(value: Any, shape: Any) -> Any:
    from msgspec import inspect

    if isinstance(shape, inspect.UnionType):
        shape = shape.types[0]
    if not isinstance(shape, inspect.ListType):
        return value
    if isinstance(shape.item_type, inspect.ListType):
        return [_flattened(row, shape.item_type) for row in value] if isinstance(value, list | tuple) else value
    return list(value) if hasattr(value, "is_Matrix") and 1 in value.shape else value


def with_vectors_flat(op: str, output: Mapping[str, Any]) -> Mapping[str, Any]:
    """SymPy has no vectors, so a matrix of one row or column is taken as one where the op wants one."""
    parts = [part for value in output.values() for part in (value[:1] if type(value) is list else [value])]
    if not any(getattr(part, "is_Matrix", False) for part in parts):
        return output
    from msgspec import inspect

    from labelspec.ops import op_class

    description: Any = inspect.type_info(op_class(op).output_type)
    shapes = {field.name: field.type for field in description.fields}
    return {name: _flattened(value, shapes.get(name)) for name, value in output.items()}
