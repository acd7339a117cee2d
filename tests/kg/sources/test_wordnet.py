import pytest
from helpers import written


def wordnet(folder, part, lines, index):
    """A WordNet of two synsets, whose offsets stand as {0} and {1}."""
    offsets = ("0" * 8, f"{len(lines[0].format('0' * 8, '0' * 8)):08}")
    for other in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{other}", f"index.{other}", f"{other}.exc"):
            written(folder / name, "")
    written(folder / f"data.{part}", "".join(lines).format(*offsets))
    written(folder / f"index.{part}", index.format(*offsets))
    return folder


def test_wordnet_without_lexnames(nsqa, tmp_path):
    lines = [
        "{0} 06 n 02 car 0 automobile 0 001 @ {1} n 0000 | a road machine\n",
        "{1} 06 n 01 vehicle 0 001 ~ {0} n 0000 | what carries\n",
    ]
    index = "automobile n 1 0 1 0 {0}\ncar n 1 0 1 0 {0}\nvehicle n 1 0 1 0 {1}\n"
    nsqa("kg", "build", "--wordnet", wordnet(tmp_path / "wn", "noun", lines, index))
    found = [(e["relation"], e["term"], e["weight"]) for e in nsqa.json("kg", "lookup", "cars")]
    assert found == [("synonym", "automobile", 1), ("is_a", "vehicle", 1)]
    assert "no readable WordNet" in nsqa.fails("kg", "build", "--wordnet", nsqa.home)


def test_a_satellite_is_ranked_among_all_adjective_senses(nsqa, tmp_path):
    lines = [
        "{0} 00 a 01 hot 0 001 & {1} a 0000 | of high temperature\n",
        "{1} 00 s 02 hot 0 spicy 0 001 & {0} a 0000 | sharp to the taste\n",
    ]
    index = "hot a 2 0 2 0 {0} {1}\nspicy a 1 0 1 0 {1}\n"
    nsqa("kg", "build", "--wordnet", wordnet(tmp_path / "wn", "adj", lines, index))
    weights = {edge["relation"]: edge["weight"] for edge in nsqa.json("kg", "lookup", "spicy")}
    assert weights["synonym"] == pytest.approx(2**-0.5, abs=1e-4)
