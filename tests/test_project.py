"""The docs, the command as a process, and the wheel."""

import re
import shutil
import subprocess
import sys
import zipfile

import click
import pyarrow.parquet as pq
import pytest
from helpers import NSQA, ROOT, run_process, sample_rows, written

from nsqa import RuleLayer
from nsqa.cli import cli
from nsqa.kg.relations import RELATIONS

PAGES = {page.name: page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def commands(group=cli, path="nsqa"):
    for name, command in group.commands.items():
        is_group = isinstance(command, click.Group)
        yield from commands(command, f"{path} {name}") if is_group else [f"{path} {name}"]


@pytest.mark.parametrize("command", list(commands()))
def test_every_command_is_documented(command):
    assert any(command in text for text in PAGES.values())


def run_snippet(page, number=0, model=""):
    """A page's Python example, with `model` in place of the hub's; the names that it defines."""
    code = re.findall(r"```python\n(.*?)```", PAGES[page], re.S)[number]
    exec(code.replace('"deepset/tinyroberta-squad2"', repr(str(model))), names := {})
    return names


def test_the_snippets_run(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    home = trained.home.rename("data")
    shutil.copytree(home / "features/sample", home / "features/scholarlyread")
    written(tmp_path / "papers/a.txt", "The data set that was used is the bee census.")

    row = sample_rows("dev")[0]
    assert run_snippet("graph.md")["edges"]
    pairs = run_snippet("links.md")["matcher"].relate(row["context"], row["question"])["pairs"]
    matrix = run_snippet("own-model.md", 3)["matrix"]
    assert list(zip(*matrix.nonzero(), strict=True)) == [
        (p["context"], p["question"]) for p in pairs
    ]
    own = run_snippet("own-model.md", 2)
    assert own["attended"].shape == own["context"].shape
    assert not own["steered"].context_to_question.equal(own["scores"])
    assert run_snippet("asking.md")["answers"][0]["source"] == "papers/a.txt"
    (text,) = re.findall(r"```text\n(.*?)```", PAGES["rules.md"], re.S)
    assert len(RuleLayer(text, RELATIONS).rules) == 4


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    """Hugging Face's library, offline and with a cache of its own."""
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    return datasets


def test_load_dataset_gives_exactly_the_rows_of_today(sample, datasets, tmp_path):
    folder = sample.workspace.features("sample", "train")

    def loaded():
        rows = datasets.load_dataset(str(folder), split="train").to_list()
        assert rows == pq.read_table(folder / "shard-00000.parquet").to_pylist()
        return rows

    assert any(folder.glob("_variants/*/*.parquet"))  # which are not to be taken for rows
    before = loaded()
    sample("kg", "add", written(tmp_path / "words.csv", "long,associated,week\n"))
    sample("features", "make", "--split", "train")
    assert loaded() != before  # and so not from the library's cache


def test_the_transformer_snippets_run(sample, tiny_bert, datasets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample.home.rename("data")

    own = run_snippet("own-model.md", 0, tiny_bert)
    assert own["trainer"].state.global_step == 10
    untrained = type(own["model"]).from_pretrained(tiny_bert)
    assert not own["model"].qa_outputs.weight.cpu().equal(untrained.qa_outputs.weight)

    window = run_snippet("own-model.md", 1, tiny_bert)["window"]
    assert window["link_relation"] == ["synonym"] * len("fast") * len("quick")  # a piece a letter


def test_a_console_without_unicode_gets_escapes(sample):
    show = ("features", "show", "--context", "β waves", "--question", "Which β?")
    result = run_process("--home", sample.home, *show, PYTHONIOENCODING="cp1252")
    assert result.returncode == 0 and rb"\u03b2" in result.stdout


def test_help_imports_nothing_heavy():
    code = "import sys, nsqa.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "spacy", "duckdb", "numpy", "pyarrow"} & set(loaded)


@pytest.mark.parametrize(
    ("command", "first"),
    [
        ("kg stats", "nsqa kg build"),
        ("features make --split train", "nsqa kg build"),
        ("train", "nsqa features make"),
        ("eval --split test", "nsqa train"),
        ("serve", "nsqa kg build"),
    ],
)
def test_a_missing_step_is_named(nsqa, command, first):
    assert first in nsqa.fails(*command.split())


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "data", "tests")
    )
    shutil.copytree(ROOT / "data/sample", source / "data/sample")
    build = (sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    wanted = [f for f in source.glob("pipelines/**/*.*") if f.suffix != ".pyc"]
    assert all((site / "nsqa" / file.relative_to(source)).exists() for file in wanted)
    # The current folder comes first on the path, so this is the wheel's copy.
    demo = subprocess.run([*NSQA, "demo"], cwd=site, text=True, capture_output=True, check=True)
    output = demo.stdout
    assert demo.stderr.splitlines()[-1].startswith("Epoch 20/20")  # and no warning after it
    assert float(re.search(r"F1 ([\d.]+)", output)[1]) > 70 and "-synonym->" in output
    assert not (site / "data").exists()
