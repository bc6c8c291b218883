"""Text that came from a candidate or a file."""

import re

FIRST_FAILURE = "First failure"
"""A progress message that starts with this stays on the screen."""


def printable(text: str) -> str:
    """Spells out control and direction characters, so that they cannot act on a terminal or break XML."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def encodable(text: str) -> str:
    """Spells out the bytes of a file name that are not UTF-8, which no report could hold."""
    return text.encode(errors="backslashreplace").decode()


def excerpt(text: str | bytes, limit: int = 200) -> str:
    start = text[:limit].decode(errors="replace") if isinstance(text, bytes) else text[:limit]
    return f"{start}…" if len(text) > limit else start


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def gist(message: str) -> str:
    """Drops the numbers, addresses and source places that change when nothing else has."""
    return re.sub(r" \([^()]*, line \d+\)$|0x[0-9a-f]+|-?\d[\d.]*(?:e[-+]?\d+)?", "", message)
