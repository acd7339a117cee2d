"""A paper as Markdown."""

import re
from typing import TYPE_CHECKING

from nsqa.pipelines.reports.layout import Lines

if TYPE_CHECKING:
    from nsqa.pipelines.documents.document import BlockJson, DocumentJson

DEEPEST_HEADING = 6
_BULLET = re.compile(r"[-*+•◦▪■●○‣∙·–]\s*")
_NUMBER = re.compile(r"\d+[.)] ")


def paper(result: "DocumentJson") -> Lines:
    """Each block, with an empty line between them."""
    for number, block in enumerate(result["blocks"]):
        if number:
            yield ""
        yield from _block(block, result["text"][block["start"] : block["end"]])


def _block(block: "BlockJson", text: str) -> Lines:
    if rows := block.get("rows"):
        lines = ["| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in rows]
        yield from (lines[0], "|" + " --- |" * len(rows[0]), *lines[1:])
    elif block["kind"] in ("title", "heading"):
        yield "#" * min(block.get("level", 0) + 1, DEEPEST_HEADING) + " " + text
    elif block["kind"] == "list_item" and not _NUMBER.match(text):
        yield "- " + text[bullet.end() if (bullet := _BULLET.match(text)) else 0 :]
    elif block["kind"] == "footnote":
        yield "> " + text
    else:
        yield from text.splitlines()
