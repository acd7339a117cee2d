import os
import stat

import pytest
from helpers import pdf_of, written
from hypothesis import given
from hypothesis import strategies as st

from nsqa.errors import NsqaError
from nsqa.pipelines.documents import cache, files, library, outline
from nsqa.pipelines.documents.library import read_library, read_paper, text_paper
from nsqa.pipelines.documents.passages import PASSAGE, cut_passages, sentence_around
from nsqa.pipelines.workspace.storage import file_checksum

MARKDOWN = """# Weighing hives

## Methods
The hives stood by the wall. They were weighed
at dawn.\f

- clover
- lime trees

Table 1: Honey in May.

| Hive | Yield |
| --- | --- |
| Gate | 3 |

## References

Author, A. (2001). Bees that sleep in flowers. Hive Notes, 3, 1-9.
"""


@pytest.fixture
def read(tmp_path):
    return lambda *paths: read_library(paths, tmp_path / "cache")


def sources(found, folder):
    return [os.path.relpath(paper.document.source, folder) for paper in found.papers]


def test_markdown_stays_as_it_is_and_has_blocks():
    paper = text_paper(MARKDOWN, "a.md")
    assert paper.text == MARKDOWN and paper.title == "Weighing hives"
    assert [(block.kind, block.page) for block in paper.blocks] == [
        *[("title", 1), ("heading", 1), ("paragraph", 1), ("list_item", 2), ("list_item", 2)],
        *[("caption", 2), ("table", 2), ("heading", 2), ("reference", 2)],
    ]
    assert paper.blocks[6].rows == [["Hive", "Yield"], ["Gate", "3"]]


def test_passages_keep_to_sections_and_leave_references_out():
    passages = cut_passages(text_paper(MARKDOWN, "a.md"))
    assert [passage.section for passage in passages] == ["", "Methods", "Methods"]
    assert "flower" not in " ".join(passage.lemmas for passage in passages)


def test_prose_that_cites_often_is_no_bibliography():
    text = "Author et al. (2001). We followed them, 3:1, as Other, A. (2004). Hive Notes did.\n\n"
    assert {block.kind for block in text_paper(text * 4, "a.txt").blocks} == {"paragraph"}


def test_each_row_of_a_long_table_is_found_by_its_caption_and_headers():
    rows = "".join(f"<tr><td>Hive {n}<td>{n}" for n in range(200))
    page = f"<table><caption>Table 1: Harvest</caption><tr><th>Name<th>Honey{rows}</table>"
    paper = library.parse_paper(page.encode(), "a.html")
    passages = cut_passages(paper)
    assert len(passages) > 3
    assert all({"harvest", "honey"} <= set(passage.lemmas.split()) for passage in passages)
    at = paper.text.index("Hive 150")
    assert paper.text[slice(*sentence_around(paper, at, at + 4))] == "Name: Hive 150; Honey: 150."


def test_a_sentence_stops_at_the_edge_of_its_block():
    paper, at = text_paper(MARKDOWN, "a.md"), MARKDOWN.index("stood")
    assert MARKDOWN[slice(*sentence_around(paper, at, at + 5))] == "The hives stood by the wall."
    assert MARKDOWN[slice(*sentence_around(paper, at, at + 60))].endswith("at dawn.")


PARTS = ["Word", "x" * 900, "y" * 90, ". ", " ", "\n", "\r\n\r\n", "\f", "|", "1. ", "Methods"]


@given(st.lists(st.sampled_from(PARTS), max_size=60))
def test_passages_are_short_and_skip_no_text(parts):
    paper = text_paper(text := "Start" + "".join(parts), "text")
    spans = [(passage.start, passage.end) for passage in cut_passages(paper)]
    covered = {at for span in spans for at in range(*span)}
    assert all(at in covered for at, character in enumerate(text) if not character.isspace())
    assert all(0 < end - start <= PASSAGE for start, end in spans)
    assert all(paper.page(start) == text.count("\f", 0, start) + 1 for start, _ in spans)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_in_any_usual_encoding(tmp_path, encoding):
    text = "The café’s hives — all 12 — stood at 20 °C.\r\n"
    assert read_paper(written(tmp_path / "a.txt", text.encode(encoding))).text == text


def test_links_are_followed_once_and_broken_ones_named(read, tmp_path):
    folder = written(tmp_path / "papers/own/a.txt", "Bees work.").parent.parent
    written(tmp_path / "drive/b.txt", "Wasps rest.")
    written(folder / ".hidden/c.txt", "Ants dig.")
    for name, target in {"also": "own", "far": "../drive", "loop": ".", "gone": "no"}.items():
        (folder / name).symlink_to(target)
    found = read(folder)
    assert sources(found, folder) == ["far/b.txt", "own/a.txt"] and not found.copies
    assert "broken link" in found.skipped[str(folder / "gone")]


def test_copies_count_once_and_other_versions_do_not(read, tmp_path):
    lines = ["We counted the bees in the orchard and", "found 83 of them."]
    first = written(tmp_path / "papers/a.pdf", pdf_of(lines))
    again = written(tmp_path / "papers/b.pdf", pdf_of(lines) + b"% saved again\n")
    written(tmp_path / "papers/c.pdf", pdf_of([lines[0], "found 84 of them."]))
    found = read(first.parent)
    assert sources(found, first.parent) == ["a.pdf", "c.pdf"]
    assert found.copies == {str(again): str(first)}


def test_unreadable_files_are_named_and_cost_no_others(read, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_FILE", 60)
    monkeypatch.setattr(outline, "LONGEST_TEXT", 30)
    texts = {"good": "Bees work.", "empty": " \n", "not text": "\0\1", "MB": "a" * 61}
    texts["characters"] = "a" * 31
    found = read(*(written(tmp_path / f"{name}.txt", text) for name, text in texts.items()))
    assert sources(found, tmp_path) == ["good.txt"]
    assert all(name in found.skipped[str(tmp_path / f"{name}.txt")] for name in list(texts)[1:])
    with pytest.raises(NsqaError, match="no paper"):
        read(tmp_path / "empty.txt")


def test_the_cache_is_private_and_gives_what_was_read(read, tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir(0o755)
    paths = (
        written(tmp_path / "a.pdf", pdf_of(["Bees work."])),
        written(tmp_path / "b.md", MARKDOWN),
    )
    fresh = read(*paths).papers
    modes = [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("cache/**")]
    assert sorted(modes) == [0o600, 0o600, 0o600, 0o700]
    monkeypatch.delattr(files, "parse_paper")
    assert read(*paths).papers == fresh


def test_a_damaged_or_outdated_entry_is_not_used(read, tmp_path, monkeypatch):
    path = written(tmp_path / "a.txt", "Bees work.")
    fresh = read(path).papers
    (entry,) = tmp_path.glob("cache/*")
    sound = entry.read_bytes()
    for at in range(10, len(sound), 7):
        entry.write_bytes(sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :])
        assert read(path).papers == fresh
    for name in "PARSER_VERSION", "WORDS_VERSION":
        monkeypatch.setattr(cache, name, 0)
        read(path)
    assert len(list(tmp_path.glob("cache/*"))) == 3


def test_the_cache_drops_what_was_used_longest_ago(read, tmp_path, monkeypatch):
    paths = [written(tmp_path / f"{n}.txt", f"Hive {n} is full.") for n in range(3)]
    digests = [file_checksum(path) for path in paths]
    entries = [cache.cache_entry(tmp_path / "cache", digest, "text") for digest in digests]
    for path in paths[:2]:
        read(path)
    for age, entry in enumerate(entries[:2]):
        os.utime(entry, (age, age))
    monkeypatch.setattr(cache, "LARGEST_CACHE", 2.5 * entries[0].stat().st_size)
    for path in paths[::2]:
        read(path)
    assert [entry.exists() for entry in entries] == [True, False, True]


@pytest.mark.parametrize("line", ["Reference:", "2 Literature", "references."])
def test_words_that_only_look_like_a_bibliographys_heading(line):
    paper = text_paper(f"Bees work.\n\n{line}\n\nThe hive fell in 2001.", "a.txt")
    assert paper.blocks[-1].kind == "paragraph"
