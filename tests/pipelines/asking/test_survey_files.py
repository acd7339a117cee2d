import pytest
from helpers import written

from nsqa import NsqaError
from nsqa.pipelines.asking.survey_files import read_question_list

WHEN, MEANT = "When do glaciers shrink?", 'What is meant by "attention"'


@pytest.mark.parametrize(
    ("content", "questions"),
    [
        (f"No,Research question\n1,{WHEN}\n", [WHEN]),
        (f"My survey\r\n\r\nID;QUESTIONS;Topic\r\n1;{WHEN};ice\r\n;;\r\n", [WHEN]),
        (f"question\n{WHEN}\nWhen, if ever, and why?", [WHEN, "When, if ever, and why?"]),
        (f'{MEANT}\n"Attention" means what?', [MEANT, '"Attention" means what?']),
        ('"What is meant by ""attention"""\n', [MEANT]),
        (f"{WHEN}\nWhich question, if any, is open?", [WHEN, "Which question, if any, is open?"]),
        (
            "What are the aim, research question, and x?\nWhy?",
            ["What are the aim, research question, and x?", "Why?"],
        ),
        ("Sample size\nResearch question\nDesign", ["Sample size", "Research question", "Design"]),
        (f"No.,Main research question\nRQ1,{WHEN}", [WHEN]),
        ("# mine\n10,000 samples?\n# of people?", ["10,000 samples?", "# of people?"]),
        (f"{WHEN.replace(' ', '\xa0')}\n{WHEN}", [WHEN]),
        ("Where is Malmö?".encode("cp1252"), ["Where is Malmö?"]),
        (f"question\ttopic\n{WHEN}\tice".encode("utf-16"), [WHEN]),
    ],
)
def test_questions_as_people_save_them(tmp_path, content, questions):
    assert read_question_list(written(tmp_path / "q.csv", content)) == questions


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("question,topic\nWhen, if ever, do glaciers shrink?,time", "line 2 has more cells"),
        (f"topic;item\nice;{WHEN}", "no column is named"),
        ("question,topic\nWhen, and why?", "line 2 does not fit"),
        (f"No,Question\n1,{WHEN}\nWhy?", "line 3 does not fit"),
        ('["Why?"]', "JSON"),
        ("Café?\n".encode() + "Müller?".encode("cp1252"), "mixes"),
        (f"No,Item\n1,{WHEN}", "no column is named"),
        (f"question,Question\n{WHEN},Why?", "more than one column"),
        (f"Main question,Other question\n{WHEN},Why?", "several columns"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, content, cause):
    with pytest.raises(NsqaError, match=cause):
        read_question_list(written(tmp_path / "q.csv", content))
