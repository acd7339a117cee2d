"""The types of edge in the graph, and of link between two texts."""

# A link's code in the shards is its position here. It reads "context term RELATION question term".
RELATIONS = (
    "same",
    "abbreviation",
    "synonym",
    "derived",
    "is_a",
    "has_kind",
    "distinct",
    "associated",
    "indirect",
)
CODES = {name: code for code, name in enumerate(RELATIONS)}

# What each type of stored edge is called when it is read from tail to head.
INVERSE = {
    "synonym": "synonym",
    "derived": "derived",
    "is_a": "has_kind",
    "distinct": "distinct",
    "associated": "associated",
}

# Raise this when the tokeniser or the normaliser changes: stored graphs, shards and runs hold it.
WORDS_VERSION = 2
