"""Edges from WordNet, read through NLTK."""

import shutil
import warnings
import zipfile
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from nsqa.errors import NsqaError
from nsqa.kg.sources.source import Edge, Source

SYNSET_POINTERS = {
    "hypernyms": "is_a",
    "instance_hypernyms": "is_a",
    "similar_tos": "associated",
    "also_sees": "associated",
    "verb_groups": "associated",
    "attributes": "associated",
}
LEMMA_POINTERS = {
    "antonyms": "distinct",
    "derivationally_related_forms": "derived",
    "pertainyms": "derived",
}


class _Reader(WordNetCorpusReader):  # type: ignore[misc]
    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the mapping for other languages, which wants a second WordNet installed."""


def read_wordnet(path: Path) -> Source:
    """Read WordNet's own folder, an nltk_data folder, or NLTK's wordnet.zip."""
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        # NLTK reads only below its data path, and no hard links, which is how conda installs.
        nltk.data.path.append(folder)
        try:
            copy = _copy(path, Path(folder))
            # Debian's package lacks this list of topics, and no edge depends on it.
            (copy / "lexnames").write_text("".join(f"{n} topic.{n} 0\n" for n in range(100)))
            return Source.of("wordnet", list(_edges(_Reader(str(copy), None))))
        except (OSError, ValueError, WordNetError, zipfile.BadZipFile) as error:
            raise NsqaError(
                f"{path} holds no readable WordNet ({error}). Run `nsqa data fetch wordnet`, "
                "or, for a folder of papers, `nsqa kg learn`."
            ) from None
        finally:
            nltk.data.path.remove(folder)


def _copy(path: Path, folder: Path) -> Path:
    for place in (path, path / "dict", path / "wordnet", path / "corpora/wordnet"):
        if (place / "data.noun").is_file():
            return shutil.copytree(place, folder / "wordnet", copy_function=shutil.copyfile)
        if (archive := place.resolve().with_suffix(".zip")).is_file():
            shutil.unpack_archive(archive, folder)
            return _copy(folder / archive.stem, folder / "unpacked")
    raise FileNotFoundError("data.noun is missing")


def _edges(wordnet: Any) -> Iterator[Edge]:
    def senses(synset: Any) -> list[tuple[str, float]]:
        """Each word of a synset, weighing less the further down the word's senses it stands."""
        # A satellite is ranked among all of the word's adjective senses, as in WordNet's index.
        found, part = [], synset.pos().replace("s", "a")
        for word in synset.lemma_names():
            offsets = wordnet._lemma_pos_offset_map[word.lower()][part]
            found.append((word, (1 + offsets.index(synset.offset())) ** -0.5))
        return found

    for synset in wordnet.all_synsets():
        words = senses(synset)
        for (head, left), (tail, right) in combinations(words, 2):
            yield head, "synonym", tail, left * right
        for pointer, relation in SYNSET_POINTERS.items():
            for other in getattr(synset, pointer)():
                for (head, left), (tail, right) in product(words, senses(other)):
                    yield head, relation, tail, left * right
        for word, (head, weight) in zip(synset.lemmas(), words, strict=True):
            for pointer, relation in LEMMA_POINTERS.items():
                for other in getattr(word, pointer)():
                    yield head, relation, other.name(), weight
