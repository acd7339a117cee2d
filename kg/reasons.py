"""Why two terms are linked."""

from nsqa.kg.edges import Step
from nsqa.kg.index import Index
from nsqa.kg.links import ABBREVIATION, INDIRECT, SAME, Why
from nsqa.kg.paper import PaperEdges
from nsqa.kg.relations import RELATIONS

type Match = tuple[str, int, float]  # a context's term, the relation's code, and the weight

_PATH_CODES = [code for code, name in enumerate(RELATIONS) if name != "distinct"]


def explain_match(asked: str, match: Match, graph: Index, paper: PaperEdges) -> Why:
    """The edges behind a question's term and one of its matches."""
    written, code, weight = match
    relation, middle = RELATIONS[code], None
    stated = [
        step
        for step in paper.into(asked)
        if (step["head"], step["relation"], step["weight"]) == (written, relation, weight)
    ]
    if stated or code == SAME:
        steps = stated[:1]
    elif code == ABBREVIATION:
        steps = [Step(head=written, relation=relation, tail=asked, weight=weight, source="text")]
    elif code == INDIRECT:
        head, tail = graph.ids[written], graph.ids[asked]
        through = graph.middle(head, tail)
        middle = graph.terms[through]
        steps = [graph.step(head, through, _PATH_CODES), graph.step(through, tail, _PATH_CODES)]
    else:
        steps = [graph.step(graph.ids[written], graph.ids[asked], [code])]
    return Why(context_term=written, question_term=asked, middle=middle, steps=steps)
