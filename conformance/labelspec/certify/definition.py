"""Label spreading, in the forms that people use. Where there is none of these, the method is clamped propagation."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from labelspec._support.errors import LabelspecError

Form: TypeAlias = Literal["plain", "rescaled", "sklearn"]

_IN_WORDS: dict[Form, str] = {
    "plain": "",
    "rescaled": ", rows scaled to sum 1",
    "sklearn": ", as scikit-learn has it: no self-loops, degrees by column, rows scaled to sum 1",
}


@dataclass(frozen=True)
class Spreading:
    alpha: float
    form: Form = "plain"

    def __post_init__(self) -> None:
        if not 0 < self.alpha < 1:
            raise LabelspecError(f"alpha must be between 0 and 1, not {self.alpha}.")
        if self.form not in get_args(Form):
            raise LabelspecError(f"The form of spreading is one of {', '.join(get_args(Form))}, not {self.form!r}.")


def in_words(spreading: Spreading | None) -> str:
    if spreading is None:
        return "clamped propagation"
    return f"label spreading, α = {spreading.alpha}{_IN_WORDS[spreading.form]}"
