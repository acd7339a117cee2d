"""One question from a row's or an object's fields, whatever they are called."""

import ast
import io
import json
import re
import tokenize
from itertools import zip_longest
from typing import Any

from nsqa.pipelines.datasets.questions import NOT_FOUND, PAIR, Answer, Question, Unusable
from nsqa.pipelines.datasets.split_names import usual_name
from nsqa.pipelines.datasets.store import LABELS

# The names that each field goes by, in lower case and without separators, the preferred first.
# The column that a user names for a field gets the name with "=".
FIELDS = {
    "id": ("qid", "id", "questionid"),
    "context": (
        "=context",
        "context",
        "passage",
        "paragraph",
        "abstract",
        "document",
        "evidence",
        "premise",
        "sentence1",
    ),
    "question": ("=question", "question", "query", "claim", "hypothesis", "sentence2"),
    "answers": ("=answers", "answers", "answer", "answertext", "answerstext"),
    "start": ("answerstart", "answersanswerstart", "start", "offset"),
    "impossible": ("isimpossible",),
    "split": ("split",),
}
_SPLIT_COLUMNS = (
    "set",
    "subset",
    "partition",
    "datasplit",
    "fold",
)  # if they say train, dev or test
_FURTHER_ANSWER = re.compile(r"answers?\d+")
LONGEST_EXTRA = 200  # characters
_PRINTED_ANSWERS = re.compile(
    r"""\[?\{['"](text|answer_start)['"]:.*|\[((np\.str_\()?['"].*['"]\)?)?\]|\('.*', ?('.*')?\)""",
    re.S,
)
_UNREADABLE = (TypeError, ValueError, LookupError, SyntaxError, MemoryError, tokenize.TokenError)

type Fields = dict[str, Any]


def field(fields: Fields, name: str) -> Any:
    """A field's value under any of its names, a filled one first; or None."""
    found = [fields[key] for key in FIELDS[name] if fields.get(key) is not None]
    return next((value for value in found if value != ""), found[0] if found else None)


def has_answers(fields: Fields) -> bool:
    """Whether there is a field for answers, be it empty."""
    names = (*FIELDS["answers"], *FIELDS["impossible"])
    return any(key in names or _FURTHER_ANSWER.fullmatch(key) for key in fields)


def question_of(fields: Fields, fallback_id: str, is_pair: bool = False) -> Question | Unusable:
    """The question that the fields hold, or why they hold none. A pair needs no answers."""
    name = _label(field(fields, "id")) or fallback_id
    hinted = (usual_name(_label(fields[key])) for key in _SPLIT_COLUMNS if key in fields)
    split = _label(field(fields, "split")) or next(filter(None, hinted), "")
    context, question = field(fields, "context"), field(fields, "question")
    for what, text in (("context", context), ("question", question)):
        if not isinstance(text, str) or not text.strip():
            return Unusable(name, f"no {what}", split)
    try:
        answers = [] if is_pair else _answers(fields)
    except _UNREADABLE:
        return Unusable(name, "answer field missing or unreadable", split)
    answers = [Answer(_valid(text), start) for text, start in answers if text.strip()]
    found = Question(name, _valid(context), _valid(question).strip(), answers, split)
    if "questionkey" in fields:  # a stored split; in a user's file these names may mean anything
        kind, paper, extra = (_label(fields.get(key, value)) for key, value in LABELS.items())
        return found._replace(kind=kind, paper=paper, extra=extra)
    return found._replace(kind=PAIR if is_pair else found.kind, extra=_extra(fields))


def _extra(fields: Fields) -> str:
    """The other short fields, as JSON."""
    used = {next((key for key in names if key in fields), "") for names in FIELDS.values()}
    used |= {"", *FIELDS["answers"]}
    kept = {
        key: _label(value)
        for key, value in fields.items()
        if key not in used and not _FURTHER_ANSWER.fullmatch(key)
        if isinstance(value, str | int | float) and len(str(value)) <= LONGEST_EXTRA
    }
    return json.dumps(kept, ensure_ascii=False) if kept else ""


def _label(value: object) -> str:
    return "" if value is None else _valid(str(value).strip())


def _valid(text: str) -> str:
    """JSON can spell half a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _answers(fields: Fields) -> list[Answer]:
    if _label(field(fields, "impossible")).lower() in ("true", "1"):
        return []
    if not has_answers(fields):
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
    answers += _listed([fields[key] for key in fields if _FURTHER_ANSWER.fullmatch(key)], None)
    return [a for a in answers if a.start >= 0 or all(a.text != d.text for d in detected)]


def _printed(cell: str) -> Any:
    """A list or mapping as Python or NumPy prints it, which is how pandas saves it in a cell."""
    cell = re.sub(r"array\((\[(?:(?!array\().)*?\])(,\s*dtype=[\w<']+)?\)", r"\1", cell, flags=re.S)
    cell = re.sub(r"\bnp\.str_(?=\()", "", cell)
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
    if isinstance(given, list | tuple):
        starts = start[: len(given)] if isinstance(start, list) else [start][: len(given)]
        return [answer for pair in zip_longest(given, starts) for answer in _listed(*pair)]
    if given is None or given != given:  # pandas writes NaN for an empty cell
        return []
    offset = re.fullmatch(r"(\d{1,9})([.,]0*)?", str(start).strip())
    return [Answer(str(given), int(offset[1]) if offset else NOT_FOUND)]
