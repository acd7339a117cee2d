import gzip
import hashlib
import json
import shutil
import tracemalloc

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import TINY, jsonl, sample_rows, scholarlyread_zip, written
from hypothesis import given
from hypothesis import strategies as st

from nsqa.pipelines.datasets import add, fetch
from nsqa.pipelines.datasets.offsets import locate
from nsqa.pipelines.datasets.questions import Answer
from nsqa.pipelines.datasets.vectors import Vectors
from nsqa.pipelines.demo import SAMPLE

CONTEXT, QUESTION = " Zoë, of Malmö, served in 1854–1855.", "When did Zoë begin?"
START = CONTEXT.index("1854")
FLAT = {"context": CONTEXT, "question": QUESTION}
HUGGING_FACE = FLAT | {"id": "q", "answers": {"text": ["1854"], "answer_start": [START]}}


def squad(*qas):
    return json.dumps({"data": [{"paragraphs": [{"context": CONTEXT, "qas": qas}]}]}, indent=1)


def qa(start, name="q"):
    return {"id": name, "question": QUESTION, "answers": [{"text": "1854", "answer_start": start}]}


def parquet(row):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist([row]), sink)
    return sink.getvalue().to_pybytes()


MRQA = {"qid": "q", "question": QUESTION, "answers": ["1854"]} | {
    "detected_answers": [{"text": "1854", "char_spans": [[START, START + 3]]}]
}
LAYOUTS = {
    "squad.json": squad(qa(START)),
    "off.json": squad(qa(START - 1)),
    "bytes.json": squad(qa(START + 2)),
    "hf.jsonl": json.dumps(HUGGING_FACE),
    "extra.jsonl": json.dumps(HUGGING_FACE | {"header": "Results", "data": "2020"}),
    "pandas.csv": f"context,question,answers\n\"{CONTEXT}\",{QUESTION},['1854']\nshort,row",
    "unquoted.tsv": f'title\tquestion\tanswer\tcontext\n"A" b\t{QUESTION}\t1854\t{CONTEXT}',
    "hf.parquet": parquet(HUGGING_FACE),
    "mrqa.jsonl.gz": gzip.compress(
        f'{{"header": {{}}}}\n{json.dumps({"context": CONTEXT, "qas": [MRQA]})}'.encode()
    ),
    "plain.tsv": f'question\tanswer\tcontext\n{QUESTION}\t1854\t"{CONTEXT}"',
    "windows.csv": f'context,question,answer\n"{CONTEXT}",{QUESTION},1854'.encode("cp1252"),
    "unicode.txt": f"context\tquestion\tanswer\n{CONTEXT}\t{QUESTION}\t1854".encode("utf-16"),
    "powershell.json": squad(qa(START)).encode("utf-16"),
    "unpacked.json.gz": squad(qa(START)),
    "excel.csv": f'\ufeffTitle\r\n\r\nCONTEXT;Question;Answer\r\n"{CONTEXT}";{QUESTION};1854\r\n;;',
}


def stored(nsqa, split="train"):
    return pq.read_table(nsqa.workspace.split_file("own", split)).to_pylist()


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_example(sample, tmp_path, name):
    sample("data", "add", "own", written(tmp_path / name, LAYOUTS[name]))
    sample("features", "make", "--dataset", "own", "--split", "train", "--variants", 0)
    (row,) = pq.read_table(sample.workspace.features("own", "train")).to_pylist()
    (answer,) = row["answers"]
    assert (row["context"], row["question"], answer["start"]) == (CONTEXT, QUESTION, START)
    assert row["context_tokens"][answer["first_token"] : answer["last_token"] + 1] == ["1854"]


@given(st.text("aé ", max_size=40), st.text("bü", min_size=1, max_size=5), st.integers(-1, 60))
def test_any_offset_is_repaired(before, text, hint):
    assert locate(Answer(text, hint), f"{before} {text} end", "?") == (text, len(before) + 1)


def test_without_an_offset_the_question_picks_the_occurrence():
    context = "Radar is old. Weather changes. We track storms with radar."
    assert locate(Answer("radar"), context, "What do we track storms with?").start == 52


def test_what_cannot_be_used_is_listed_and_the_rest_is_scored(trained, tmp_path):
    impossible = {"id": "none", "question": "Who won?", "answers": [], "is_impossible": True}
    absent = {"id": "absent", "question": "Where?", "answers": [{"text": "Oslo"}]}
    blank = qa(START, "blank") | {"question": " "}
    file = written(tmp_path / "dev.json", squad(qa(START), qa(START), impossible, absent, blank))
    about = trained.json("data", "add", "own", file)["dev"]
    assert about["left_out"] == {"no question": ["blank"]}
    assert sorted(about["remarks"].values()) == [["absent"], ["none"]]
    trained("features", "make", "--dataset", "own", "--split", "dev")
    out = tmp_path / "out.json"
    result = trained.json("eval", "--dataset", "own", "--split", "dev", "--predictions", out)
    assert (result["questions"], result["left_out"]) == (4, {"no question": 1})
    assert list(json.loads(out.read_text())) == ["q", "q#2", "none", "absent"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no questions"),
        ("a,b\n1,2\n", "no questions"),
        ("context,question,answer,Answer\nx,y,x,", "more than one column"),
        pytest.param('{"data":' * 2000 + "0" + "}" * 2000, "too deeply", id="deep"),
        pytest.param("[" * 500_000, "too deeply", id="deeper"),
        pytest.param('{"id": ' + "9" * 5000 + "}", "digits", id="digits"),
        (squad(qa(START))[:-20], "not valid JSON"),
        (b"context,question,answer\n\0\1,q,a\n", "not text"),
        ('context,question,answer\n"open,q,a\nx,y,z\n', "line 2"),
    ],
)
def test_a_bad_file_leaves_the_old_split(nsqa, tmp_path, content, cause):
    nsqa("data", "add", "own", jsonl(tmp_path / "good.jsonl", [HUGGING_FACE]))
    bad = written(tmp_path / "bad.txt", content)
    assert cause in nsqa.fails("data", "add", "own", bad, "--split", "train")
    assert "already has" in nsqa.fails("data", "add", "own", tmp_path / "good.jsonl")
    assert [row["id"] for row in stored(nsqa)] == ["q"]


def test_arrays_as_pandas_writes_them(nsqa, tmp_path):
    cells = [
        "['Cat' 'dog']",
        "['Cat'\n 'dog']",
        "['Cat', 'dog']",
        "{'text': array(['Cat', 'dog'])}",
    ]
    rows = "".join(f'Cat and dog,Who?,"{cell}"\n' for cell in cells)
    nsqa("data", "add", "own", written(tmp_path / "q.csv", f"context,question,answers\n{rows}"))
    assert [[a["text"] for a in row["answers"]] for row in stored(nsqa)] == [["Cat", "dog"]] * 4


def test_further_answer_columns_and_other_names_for_the_split(nsqa, tmp_path):
    rows = "context,question,answers,answer,answer.1,set\nCat and dog,Who?,,Cat,dog,test"
    nsqa("data", "add", "own", written(tmp_path / "q.csv", rows))
    assert [answer["text"] for answer in stored(nsqa, "test")[0]["answers"]] == ["Cat", "dog"]


def test_pairs_without_answers_keep_their_other_fields(sample, tmp_path):
    file = written(
        tmp_path / "q.csv", "Text,Statement,label,claim\nA fast car.,It is quick.,true,7"
    )
    assert "--context" in sample.fails("data", "add", "own", file)
    named = ("data", "add", "own", file, "--context", "text", "--question", "statement")
    assert "no column 'gold'" in sample.fails(*named, "--answers", "gold")
    sample(*named)
    sample("features", "make", "--dataset", "own", "--split", "train")
    (row,) = pq.read_table(sample.workspace.features("own", "train")).to_pylist()
    assert (row["kind"], row["extra"], row["link_context"]) == (
        "pair",
        '{"label": "true", "claim": "7"}',
        [1],
    )
    assert "No question is left" in sample.fails("train", "--dataset", "own")


def test_dividing_keeps_contexts_apart_and_shared_ones_are_named(nsqa):
    result = nsqa("data", "add", "own", SAMPLE / "train.csv", "--divide", "50,25,25")
    contexts = [{row["context"] for row in stored(nsqa, s)} for s in ("train", "dev", "test")]
    assert list(map(len, contexts)) == [8, 4, 4] and len(set.union(*contexts)) == 16
    assert not result.stderr
    again = nsqa("data", "add", "own", SAMPLE / "train.csv", "--split", "late")
    assert "8 of the 16 contexts of own/late" in again.stderr


@pytest.mark.parametrize("note", ["", "\tnote"])
def test_a_quote_in_unquoted_tsv_opens_nothing(nsqa, tmp_path, note):
    rows = (
        f'context\tquestion\tanswer{note}\n"Go, said Al\tWho?\tAl{note}\nA rod of 5"\tWhat?\trod\n'
    )
    nsqa("data", "add", "own", written(tmp_path / "q.tsv", rows))
    assert [row["context"] for row in stored(nsqa)] == ['"Go, said Al', 'A rod of 5"']


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("testset", "test"),
        ("DevData", "dev"),
        ("my_validation2", "dev"),
        ("latest-device", "train"),
    ],
)
def test_a_files_name_says_its_split(nsqa, tmp_path, name, split):
    file = jsonl(tmp_path / f"{name}.jsonl", [HUGGING_FACE])
    assert list(nsqa.json("data", "add", "own", file)) == [split]


def test_a_split_column(nsqa, tmp_path):
    def table(*splits):
        rows = "".join(f"A b c,Who {n}?,b,{split}\n" for n, split in enumerate(splits))
        return written(tmp_path / "q.csv", f"context,question,answer,Split\n{rows}")

    file = table("Train", "validation", "train", "TEST")
    sizes = {name: s["questions"] for name, s in nsqa.json("data", "add", "own", file).items()}
    assert sizes == {"train": 2, "dev": 1, "test": 1}
    assert nsqa.json("data", "add", "own", file, "--split", "train")["train"]["questions"] == 2
    assert "own splits" in nsqa.fails("data", "add", "other", file, "--divide", "50,50")
    for unclear in (("test", ""), ("", "test")):
        assert "split column" in nsqa.fails("data", "add", "other", table(*unclear))


def test_the_place_is_checked_under_the_lock(nsqa, monkeypatch):
    def after_a_rival(path):
        monkeypatch.undo()
        nsqa("data", "add", "own", SAMPLE / "train.csv")
        return add.locked(path)

    monkeypatch.setattr(add, "locked", after_a_rival)
    assert "already has" in nsqa.fails("data", "add", "own", SAMPLE / "train.csv")


def test_one_endless_line_is_refused_before_it_is_read(nsqa, tmp_path):
    file = written(tmp_path / "q.csv.gz", gzip.compress(b"a" * 10**7) * 90)
    tracemalloc.start()
    for command in (("data", "add", "own"), ("kg", "build", "--glossary"), ("data", "vectors")):
        assert "q.csv.gz" in nsqa.fails(*command, file)
    assert tracemalloc.get_traced_memory()[1] < 150e6
    tracemalloc.stop()


@given(st.lists(st.sampled_from(["a", "B", " ", "  ", "\n \t", "İ"]), max_size=20))
def test_an_answer_is_found_whatever_its_case_and_spacing(parts):
    context = "".join(parts) + " Red \n fox " + "".join(parts)
    assert locate(Answer("red FOX"), context, "?") == ("Red \n fox", len("".join(parts)) + 1)


def test_a_name_cannot_leave_the_workspace(nsqa):
    assert "cannot be a name" in nsqa.fails("data", "add", "../x", SAMPLE / "dev.csv")


def leaky_archive():
    splits = {split: sample_rows(split) for split in ("train", "dev", "test")}
    nearly = [row | {"context": "Née Zoë. " + row["context"]} for row in splits["test"]]
    splits["train"] += splits["dev"] + nearly + splits["train"][:1]
    return scholarlyread_zip(splits)


def test_scholarlyread_loses_its_leak(nsqa, tmp_path):
    output = nsqa("data", "add", "own", written(tmp_path / "Data.zip", leaky_archive())).stdout
    assert "or nearly so: 20" in output and "repeated row: 1" in output
    assert [len(stored(nsqa, split)) for split in ("train", "dev", "test")] == [80, 10, 10]
    nsqa("data", "add", "mine", SAMPLE / "dev.csv")
    assert "from dev.csv" in nsqa.fails("data", "add", "mine", tmp_path / "Data.zip")


def offer(mirror, monkeypatch, name, content):
    wanted = fetch.DOWNLOADS[name]._replace(sha256=hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(fetch.DOWNLOADS, name, wanted)
    mirror.files[wanted.name] = content


def test_the_three_commands_in_an_empty_workspace(nsqa, mirror, monkeypatch):
    offer(mirror, monkeypatch, "scholarlyread", leaky_archive())
    nsqa("kg", "build", "--dump", SAMPLE / "edges.csv")
    assert (
        "ScholarlyRead (0.7 MB) is fetched" in nsqa("features", "make", "--split", "train").stderr
    )
    result = nsqa("train", *TINY)
    assert "held out" not in result.stderr and "nsqa data vectors" in result.stderr
    assert "dev EM" in result.stdout

    shutil.rmtree(nsqa.workspace.features("scholarlyread", "dev").resolve())
    result = nsqa("train", *TINY)
    assert "held out" in result.stderr and "dev EM" in result.stdout


def test_a_broken_download_resumes_and_keeps_other_sources(nsqa, mirror, monkeypatch, tmp_path):
    nsqa("kg", "build", "--glossary", written(tmp_path / "g.csv", "x,is_a,y"))
    dump = gzip.compress((SAMPLE / "edges.csv").read_bytes() * 8, compresslevel=0)
    offer(mirror, monkeypatch, "conceptnet", dump)
    mirror.cut = 1 << 16
    assert len(nsqa.json("data", "fetch", "conceptnet")["sources"]) == 2
    assert mirror.starts[:2] == [0, 1 << 16]


def test_a_file_that_changed_is_not_joined_to_its_old_part(nsqa, mirror, monkeypatch):
    offer(mirror, monkeypatch, "scholarlyread", b"old" * 100_000)
    mirror.cut = 1 << 16
    assert "go on" in nsqa.fails("data", "fetch", "scholarlyread")
    offer(mirror, monkeypatch, "scholarlyread", leaky_archive())
    mirror.cut, mirror.starts = None, []
    nsqa("data", "fetch", "scholarlyread")
    assert mirror.starts == [0]


@pytest.mark.parametrize(("files", "cause"), [({}, "404"), ({"Data.zip": b"other"}, "checksum")])
def test_a_failed_download_says_how_to_do_it_by_hand(nsqa, mirror, files, cause):
    mirror.files = files
    message = nsqa.fails("data", "fetch", "scholarlyread")
    assert cause in message and "127.0.0.1" in message
    assert "nsqa data add scholarlyread Data.zip" in message


@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_vectors_with_awkward_tokens(nsqa, tmp_path, header):
    text = f"{header}cat 1 2\r\n. . . 3 4\rat\u00a0home 5 6 \nroute 66 7 8\n"
    assert nsqa.json("data", "vectors", written(tmp_path / "v.txt", text))["words"] == 4
    found = Vectors.of(nsqa.workspace)[["Cat", ". . .", "at\u00a0home", "route 66", "unseen"]]
    assert found.tolist() == [[1, 2], [3, 4], [5, 6], [7, 8], [0, 0]]
    assert "line 3" in nsqa.fails(
        "data", "vectors", written(tmp_path / "v.txt", "a 1 2\nb 1 2\nc 1")
    )
    assert "fewer words" in nsqa.fails(
        "data", "vectors", written(tmp_path / "v.txt", "5 2\na  1  2")
    )
    assert Vectors.of(nsqa.workspace).about["words"] == 4


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_word2vec(nsqa, tmp_path, end):
    table = np.array([[1, 2.5], [-3, 4]], "<f4")
    entries = (
        word + row.tobytes() + end for word, row in zip((b"cat ", b"dog "), table, strict=True)
    )
    content = b"2 2\n" + b"".join(entries)
    nsqa("data", "vectors", written(tmp_path / "v.bin", content))
    assert Vectors.of(nsqa.workspace)[["cat", "dog"]].tolist() == table.tolist()
    assert "cut off" in nsqa.fails("data", "vectors", written(tmp_path / "v.bin", content[:-4]))


def test_vectors_from_a_spacy_pipeline(nsqa, tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.vocab.set_vector("cat", np.array([1, 2], "f"))
    pipeline.to_disk(tmp_path / "pipeline")
    nsqa("data", "vectors", tmp_path / "pipeline")
    assert Vectors.of(nsqa.workspace)[["cat"]].tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("name", "count"),
    [("cpgqa.csv", 1097), ("mrqa-sample.jsonl", 17), ("haystack-export.json", 299)],
)
def test_real_layouts(nsqa, shared, name, count):
    nsqa("data", "add", "own", shared / "layouts" / name)
    found = [(r["context"], a) for r in stored(nsqa) for a in r["answers"] if a["start"] >= 0]
    assert len(stored(nsqa)) == count and len(found) > 0.95 * count
    assert all(context.startswith(a["text"], a["start"]) for context, a in found)


def test_score(nsqa, tmp_path):
    impossible = {"id": "none", "question": "Who won?", "answers": []}
    gold = written(tmp_path / "gold.json", squad(qa(START, "a"), qa(START, "b"), qa(0), impossible))
    guesses = written(
        tmp_path / "p.json", json.dumps({"a": "The 1854!", "b": "in 1854", "none": ""})
    )
    result = nsqa.json("score", gold, guesses)
    assert result == pytest.approx({"exact_match": 50, "f1": 200 / 3, "questions": 4, "missing": 1})
    assert "no prediction file" in nsqa.fails("score", guesses, gold)


@pytest.mark.parametrize(
    ("name", "figures"),
    [("bert-ensemble", (86.2062, 92.1956)), ("logistic-regression", (40.1419, 50.9815))],
)
def test_score_gives_the_official_figures(nsqa, shared, name, figures):
    squad = shared / "squad"
    result = nsqa.json("score", squad / "dev-v1.1.json", squad / f"predictions/{name}.json")
    assert (round(result["exact_match"], 4), round(result["f1"], 4)) == figures
