"""The one error that users see."""

import sysconfig
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import PurePath

from labelspec._support.text import encodable


class LabelspecError(Exception):
    """Something could not be judged. The message names the cause, and the hint says what to do."""

    def __init__(self, message: str, hint: str | None = None):
        super().__init__(message, hint)
        self.message = encodable(message)
        self.hint = hint and encodable(hint)

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message

    def on_one_line(self) -> str:
        return str(self).replace("\n", " ")


def suggestion(word: str, known: Iterable[str]) -> str:
    names = list(known)
    close = get_close_matches(word, names, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"The choices are {', '.join(names)}."


def _installed_code() -> tuple[str, ...]:
    return *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), f"{PurePath(__file__).parents[1]}/"


def describe(problem: BaseException) -> str:
    """Gives the exception on one line, with the last place that it passed in the user's code, or else in any."""
    frames = [frame for frame in traceback.extract_tb(problem.__traceback__)[1:] if not frame.filename.startswith("<")]
    frames = [frame for frame in frames if not frame.filename.startswith(_installed_code())] or frames
    place = f" ({PurePath(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return encodable(f"{type(problem).__name__}: {problem}{place}")
