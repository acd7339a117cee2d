import json

from helpers import jsonl, sample_rows, scholarlyread_zip, written

from nsqa.pipelines.demo import SAMPLE
from nsqa.pipelines.reproduction import calibrating, ranking
from nsqa.pipelines.training.settings import PRESETS


def test_a_retrained_reader_is_a_folder_that_ask_takes(sample, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.setitem(PRESETS, "ask", PRESETS["ask"] | {"encoder": str(tiny_bert), "others": 8})
    monkeypatch.setattr(calibrating, "OFF_TOPIC", 4)
    monkeypatch.setattr(ranking, "LEAST_PASSAGES", 2)
    rows = [
        {"paper": row["context"][:20], "question": row["question"]}
        | {"answers": [{"kind": "spans", "spans": [row["answer"]]}], "evidence": [row["context"]]}
        for row in sample_rows("train")
    ]
    archive = scholarlyread_zip({split: sample_rows(split) for split in ("train", "dev", "test")})
    folder = tmp_path / "reader"
    result = sample.json(
        *("retrain", folder, "--qasper", jsonl(tmp_path / "papers.jsonl", rows)),
        *(
            "--squad",
            SAMPLE / "test.csv",
            "--scholarlyread",
            written(tmp_path / "Data.zip", archive),
        ),
    )
    assert result["run"]["parameters"] < 5000  # the adapter alone
    assert (
        json.loads((folder / "calibration.json").read_text())["weights"]["bias"] < 0
    )  # rarely right
    assert not sample.json("data", "list")["runs"]

    paper = written(tmp_path / "bees.txt", sample_rows("test")[0]["context"])
    options = (paper, "--reader", folder, "--min-score", 0)
    (answer,) = sample.json("ask", "Are bees treated?", *options)
    assert answer["reader"] == str(folder) and answer["answer"] == answer["kind"] in ("yes", "no")
    assert paper.read_text()[answer["start"] : answer["end"]] == answer["sentence"]
