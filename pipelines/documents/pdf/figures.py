"""Text inside the drawings that were placed on a page."""

from nsqa.pipelines.documents.pdf.lines import Line

PROSE = 40  # characters: a line of text, not a label
CAPTION = 150  # characters: a page with less of its own is itself the drawing


def without_hidden(sheets: list[list[Line]]) -> list[list[Line]]:
    """The sheets, less the text that was cropped off a figure. Whole pages are no figures."""
    inset = sum(len(line.text) * (1 if line.is_inset else -1) for lines in sheets for line in lines)
    kept = []
    for lines in sheets:
        prose = [line for line in lines if line.is_inset and len(line.text) > PROSE]
        own = [line for line in lines if not line.is_inset] if prose else []
        if prose and sum(len(line.text) for line in own) > CAPTION and _lie_under(prose, own):
            lines = own
        elif inset > 0 or (len(prose) > 10 and sum(len(line.text) for line in own) < CAPTION):
            for line in lines:
                line.is_inset = False
        kept.append(lines)
    return kept


def _lie_under(inset: list[Line], own: list[Line]) -> bool:
    """Whether the page's own text stands where lines of the drawing would be."""
    over = {round(line.y / 4) + near: line for line in own for near in (-1, 0, 1)}
    pairs = ((line, over.get(round(line.y / 4))) for line in inset)
    return (
        sum(bool(top and top.left < low.right and low.left < top.right) for low, top in pairs) > 1
    )
