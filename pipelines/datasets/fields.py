"""One question from a row's or an object's fields, whatever they are called."""

import ast
import io
import re
import tokenize
from itertools import zip_longest
from typing import Any

from nsqa.pipelines.datasets.questions import NOT_FOUND, Answer, Question, Unusable

# The names that each field goes by, in lower case and without separators, the preferred first.
FIELDS = {
    "id": ("qid", "id", "questionid"),
    "context": ("context", "passage", "paragraph", "abstract", "document"),
    "question": ("question", "query"),
    "answers": ("answers", "answer", "answertext", "answerstext"),
    "start": ("answerstart", "answersanswerstart", "start", "offset"),
    "impossible": ("isimpossible",),
    "split": ("split",),
}
_PRINTED_ANSWERS = re.compile(r"""\[?\{['"](text|answer_start)['"]:.*|\[(['"].*['"])?\]""", re.S)
_UNREADABLE = (TypeError, ValueError, LookupError, SyntaxError, MemoryError, tokenize.TokenError)

type Fields = dict[str, Any]


def field(fields: Fields, name: str) -> Any:
    """A field's value under any of its names, or None."""
    return next((fields[key] for key in FIELDS[name] if fields.get(key) is not None), None)


def question_of(fields: Fields, fallback_id: str) -> Question | Unusable:
    """The question that the fields hold, or why they hold none."""
    name, split = (_label(field(fields, key)) for key in ("id", "split"))
    name = name or fallback_id
    context, question = field(fields, "context"), field(fields, "question")
    for what, text in (("context", context), ("question", question)):
        if not isinstance(text, str) or not text.strip():
            return Unusable(name, f"no {what}", split)
    try:
        answers = _answers(fields)
    except _UNREADABLE:
        return Unusable(name, "answer field missing or unreadable", split)
    answers = [Answer(_valid(text), start) for text, start in answers if text.strip()]
    # Only as a stored split has it; a user's own column of that name may mean anything.
    kind = fields.get("kind") if "questionkey" in fields else None
    return Question(name, _valid(context), _valid(question).strip(), answers, split, kind or "span")


def _label(value: object) -> str:
    return "" if value is None else _valid(str(value).strip())


def _valid(text: str) -> str:
    """JSON can spell half a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _answers(fields: Fields) -> list[Answer]:
    if _label(field(fields, "impossible")).lower() in ("true", "1"):
        return []
    if fields.keys().isdisjoint(FIELDS["answers"]):
        raise KeyError("answers")
    given, start = field(fields, "answers"), field(fields, "start")
    if isinstance(given, str) and _PRINTED_ANSWERS.fullmatch(given.strip()):
        given = _printed(given.strip())
    if isinstance(start, str) and re.fullmatch(r"\[[\d\s,]*\]", start):
        start = _printed(start)
    detected = [
        Answer(found["text"], int(found["char_spans"][0][0]))
        for found in fields.get("detectedanswers") or ()
    ]
    answers = detected + _listed(given, start)
    return [a for a in answers if a.start >= 0 or all(a.text != d.text for d in detected)]


def _printed(cell: str) -> Any:
    """A list or mapping as Python or NumPy prints it, which is how pandas saves it in a cell."""
    cell = re.sub(r"array\((\[.*?\])(,\s*dtype=[\w<']+)?\)", r"\1", cell, flags=re.S)
    parts, follows_value = [], False
    for token in tokenize.generate_tokens(io.StringIO(cell).readline):
        is_value = token.type in (tokenize.STRING, tokenize.NUMBER)
        # NumPy leaves out the commas, and Python would join the strings.
        parts += [","] * (is_value and follows_value) + [token.string]
        follows_value = is_value or (follows_value and token.type == tokenize.NL)
    return ast.literal_eval("".join(parts))


def _listed(given: Any, start: Any) -> list[Answer]:
    if isinstance(given, dict):
        return _listed(given["text"], given.get("answer_start"))
    if isinstance(given, list):
        starts = start[: len(given)] if isinstance(start, list) else [start][: len(given)]
        return [answer for pair in zip_longest(given, starts) for answer in _listed(*pair)]
    if given is None:
        return []
    offset = re.fullmatch(r"(\d{1,9})([.,]0*)?", str(start).strip())
    return [Answer(str(given), int(offset[1]) if offset else NOT_FOUND)]
