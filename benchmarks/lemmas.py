"""The normaliser against WordNet's irregular forms: python benchmarks/lemmas.py WORDNET_DIR"""

import sys
from pathlib import Path

import simplemma

from nsqa.kg.text.normalise import is_word, lemma

if __name__ == "__main__":
    rows = [
        words
        for part in ("noun", "verb", "adj")
        for line in Path(sys.argv[1], f"{part}.exc").read_text().splitlines()
        if "".join(words := line.split()).isalpha()
    ]
    common = [row for row in rows if any(map(is_word, row[1:]))]
    for name, stem in {"nsqa": lemma, "simplemma": lambda w: simplemma.lemmatize(w, "en")}.items():
        for title, listed in {"all": rows, "with a dictionary base": common}.items():
            right = sum(stem(form) in map(stem, bases) for form, *bases in listed)
            print(f"{name}, {title}: {right / len(listed):.1%} of {len(listed):,} meet their base")
