"""Generated sections of Markdown pages."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def code(*words: str) -> str:
    return ", ".join(f"`{word}`" for word in words)


def filled(page: Path, sections: Mapping[str, str]) -> str:
    """The page with these sections replaced, each between its `generated` and `end` comments."""

    def section(found: re.Match[str]) -> str:
        return (
            f"<!-- generated: {found[1]} -->\n{sections[found[1]]}\n<!-- end -->" if found[1] in sections else found[0]
        )

    return re.sub(r"<!-- generated: (.+?) -->\n.*?<!-- end -->", section, page.read_text(), flags=re.DOTALL)
