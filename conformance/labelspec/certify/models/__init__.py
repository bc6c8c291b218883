"""Fitted models. An adapter says what one computed, through a static method `fit_of`."""

from pkgutil import resolve_name
from typing import Any

from labelspec._support.errors import LabelspecError
from labelspec.estimators import Fit, SelfTrainingRun


def is_model(value: Any) -> bool:
    return callable(getattr(type(value), "fit", None))


def fit_of(model: Any) -> Fit | SelfTrainingRun:
    from labelspec.candidates.adapters import adapters

    libraries = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    for adapter in adapters().values():
        if adapter.module is None or adapter.module in libraries:
            read = getattr(resolve_name(adapter.location), "fit_of", None)
            found: Fit | SelfTrainingRun | None = read and read(model)
            if found:
                return found
    raise LabelspecError(
        f"No adapter knows a fitted {type(model).__name__}.", "Pass its graph, its labels and its scores instead."
    )
