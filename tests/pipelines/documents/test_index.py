import os
import shutil
import signal
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from helpers import flip_a_bit, kill_when, written
from hypothesis import given
from hypothesis import strategies as st

from nsqa.errors import NsqaError
from nsqa.pipelines.documents import files
from nsqa.pipelines.documents.library import read_library
from nsqa.pipelines.documents.postings import Postings

PASSAGES = st.lists(st.lists(st.sampled_from("abcde"), max_size=9), max_size=6)
READ = "import sys, pathlib; from nsqa.pipelines.documents.library import read_library as r; "
READ += "papers, cache = map(pathlib.Path, sys.argv[1:]); r([papers], cache, 2)"


def paper(folder, name, text):
    """Written a while ago, as most papers are."""
    os.utime(path := written(folder / name, text), (1e9, 1e9))
    return path


@pytest.fixture
def folder(tmp_path):
    for number in range(8):
        paper(tmp_path / "papers", f"{number}.txt", f"Hive {number} is full. " * (1 + 20 * number))
    return tmp_path / "papers"


@pytest.fixture
def read(folder, tmp_path):
    return lambda cache="cache", workers=1: read_library([folder], tmp_path / cache, workers)


@pytest.fixture
def opened(monkeypatch):
    names, content = [], files._content
    monkeypatch.setattr(files, "_content", lambda path: names.append(path.name) or content(path))
    return names


def assert_same(index, other):
    assert index.entries == other.entries
    np.testing.assert_equal(tuple(index.postings), tuple(other.postings))


@given(PASSAGES, PASSAGES, st.randoms(use_true_random=False))
def test_joined_postings_count_each_word_of_the_kept_passages(old, new, random):
    both = old + new
    kept = random.sample(range(len(both)), random.randint(0, len(both)))
    numbers = np.array([kept.index(at) if at in kept else -1 for at in range(len(both))], int)
    parts = zip(map(Postings.of, (old, new)), np.split(numbers, [len(old)]), strict=True)
    joined = Postings.joined(list(parts), len(kept))
    assert joined.lengths.tolist() == [len(both[at]) for at in kept]
    for word in "abcdef":
        counts = Counter(n for n, at in enumerate(kept) for one in both[at] if one == word)
        assert list(zip(*joined.find(word), strict=True)) == sorted(counts.items())


def test_only_new_and_changed_files_are_opened(read, folder, opened):
    paper(folder, "empty.txt", "")
    read()
    opened.clear()
    assert "empty" in read().skipped[str(folder / "empty.txt")] and not opened
    paper(folder, "0.txt", "Hive 0 is dull. ")  # of the same size and time
    paper(folder, "new/a.txt", "Wasps rest.")
    (folder / "3.txt").unlink()
    today = read()
    assert opened == ["0.txt", "a.txt"] and "dull" in today.paper(0).document.text
    assert_same(today.index, read("fresh").index)


def test_a_file_that_was_just_written_is_looked_at_again(read, folder, opened, monkeypatch):
    monkeypatch.setattr(files, "CLOCK_TICK", 1000)
    written(folder / "0.txt", "Wasps rest.")
    read()
    opened.clear()
    read()
    assert opened == ["0.txt"]


def test_a_copy_takes_the_place_of_its_original(read, folder):
    shutil.copy2(folder / "0.txt", folder / "copy.txt")
    assert list(read().copies) == [str(folder / "copy.txt")]
    (folder / "0.txt").unlink()
    assert read().papers[-1].document.source == str(folder / "copy.txt")


def test_an_update_is_silent_and_leaves_the_old_library_usable(read, folder, capsys):
    paper(folder, "empty.txt", "")
    paper(folder, "slides.ppt", "?")
    old = read()
    assert capsys.readouterr().err.count("\n") == 2
    assert old.updated() is old
    paper(folder, "0.txt", "Wasps rest.")
    assert old.updated().paper(0).document.text == "Wasps rest."
    assert old.paper(0).document.text.startswith("Hive 0") and not capsys.readouterr().err


@pytest.mark.parametrize("share", [0, 0.2, 0.99, None])
def test_a_damaged_index_mends_itself(read, tmp_path, share):
    sound = read().index
    (stored,) = tmp_path.glob("cache/*.index")
    content = stored.read_bytes()
    stored.write_bytes(content[:3]) if share is None else flip_a_bit(stored, share)
    assert_same(read().index, sound)
    assert stored.read_bytes() == content


def test_a_paper_that_the_cache_lost_is_read_again_unless_it_changed(read, folder, tmp_path):
    found = read()
    shutil.rmtree(tmp_path / "cache")
    paper(folder, "1.txt", "Wasps rest.")
    assert found.paper(0).document.text.startswith("Hive 0")
    with pytest.raises(NsqaError, match="has changed"):
        found.paper(1)


def test_a_cache_that_cannot_be_written_only_costs_time(read, tmp_path):
    written(tmp_path / "file", "")
    assert read("file/cache").papers == read().papers


def test_two_commands_at_once_with_workers(read, folder, tmp_path, opened):
    command = [sys.executable, "-c", READ, folder, tmp_path / "cache"]
    assert [one.wait(100) for one in [subprocess.Popen(command) for _ in range(2)]] == [0, 0]
    index = read().index
    assert not opened
    assert_same(index, read("fresh").index)


def test_an_interruption_loses_no_paper_that_was_read(read, folder, tmp_path, monkeypatch):
    for number in range(8, 300):
        paper(folder, f"{number}.txt", f"Hive {number} is full. " * 100)
    command = [sys.executable, "-c", READ, folder, tmp_path / "cache"]
    kill_when(command, lambda: any(tmp_path.glob("cache/*.gz")), signal.SIGINT)
    done, parsed, parse = len(list(tmp_path.glob("cache/*.gz"))), [], files.parse_paper
    monkeypatch.setattr(files, "parse_paper", lambda *given: parsed.append(1) or parse(*given))
    assert len(read().originals) == 300 and len(parsed) == 300 - done
