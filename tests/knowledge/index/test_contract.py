"""What both back ends promise."""

from contextlib import closing

import numpy as np
import pytest

from knowledge.ids import digest
from knowledge.index import Entry, Query
from knowledge.index.embedded import EmbeddedIndex
from knowledge.index.weaviate import WeaviateIndex
from knowledge.settings import WeaviateSettings

EAST, NORTH, NORTH_EAST = np.array([[1, 0], [0, 1], [0.6, 0.8]], np.float32)


@pytest.fixture
def connect(back_end, tmp_path):
    def make(model="model"):
        if back_end:
            return closing(WeaviateIndex(WeaviateSettings(**back_end), model))
        return closing(EmbeddedIndex(tmp_path / "index.db"))

    return make


@pytest.fixture
def index(connect):
    with connect() as index:
        yield index


def entry(name, terms="lamp", vector=EAST, audience="public", source="docs", model="model"):
    return Entry(digest(name), source, audience, terms, "" if vector is None else model, vector)


def search(index, terms="lamp", vector=EAST, weight=0.5, **more):
    fields = {"model": "model", "limit": 10, "audiences": None, "source_ids": None} | more
    return index.search(Query(terms=terms.split(), vector=vector, vector_weight=weight, **fields))


def ids(*names):
    return [digest(name) for name in names]


def test_the_weight_moves_the_ranking_from_keywords_to_vectors(index):
    index.put(
        [
            entry("words", "lamp flicker", NORTH),
            entry("both", "lamp shade cord plug", NORTH_EAST),
            entry("meaning", "light", EAST),
        ]
    )
    assert list(search(index, "lamp flicker", None, weight=0)) == ids("words", "both")
    assert list(search(index, "lamp flicker", weight=1)) == ids("meaning", "both", "words")
    expected = dict(zip(ids("words", "meaning", "both"), [0.7, 0.3, 0.18], strict=True))
    assert search(index, "lamp flicker", weight=0.3) == pytest.approx(expected, abs=0.02)
    assert list(search(index, "lamp flicker", weight=0.3, limit=1)) == ids("words")


def test_a_query_without_terms_goes_by_its_vector(index):
    index.put([entry("east"), entry("north", vector=NORTH)])
    assert list(search(index, "", NORTH)) == ids("north", "east")
    assert search(index, "", None, weight=0) == {}


def test_audiences_and_sources_match_exactly(index):
    names = ["public", "not-public", "public-eu", "it", "a"]
    index.put([entry(name, audience=name, source=name) for name in names])
    for name in names:
        assert list(search(index, audiences={name})) == ids(name)
        assert list(search(index, source_ids={name})) == ids(name)
        assert list(index.contents(name)) == ids(name)
    assert set(search(index, audiences={"it", "a"})) == set(ids("it", "a"))
    assert search(index, audiences={"it"}, source_ids={"a"}) == {}
    assert search(index, audiences=set()) == search(index, source_ids=set()) == {}


def test_hidden_chunks_do_not_crowd_out_those_that_may_be_read(index):
    hidden = [entry(number, "lamp", EAST, "internal") for number in range(300)]
    index.put([*hidden, entry("open", "lamp with many other words", NORTH)])
    for weight in (0, 0.5, 1):
        assert list(search(index, weight=weight, audiences={"public"})) == ids("open")


def test_a_chunk_is_found_by_keyword_before_it_has_a_vector(index):
    assert search(index) == {}
    index.put([entry("new", vector=None)])
    assert list(search(index)) == ids("new")
    assert search(index, weight=1) == {}
    assert index.contents("docs") == {digest("new"): ("public", "")}
    index.put([entry("new")])
    assert list(search(index, weight=1)) == ids("new")


def test_putting_again_replaces_and_removing_spares_the_rest(index):
    index.put([entry("faq.md"), entry("old/faq.md")])
    index.put([entry("faq.md", "heater", audience="hr")])
    assert list(search(index, weight=0)) == ids("old/faq.md")
    assert index.contents("docs")[digest("faq.md")] == ("hr", "model")
    assert index.count("docs", "hr", "model") == 1
    assert index.count("docs", "hr", "other") == index.count("other", "hr", "model") == 0
    index.remove(ids("faq.md", "never there"))
    assert list(search(index, "lamp heater")) == list(index.contents("docs")) == ids("old/faq.md")
    index.clear()
    assert search(index) == index.contents("docs") == {}


def test_vectors_of_different_models_never_meet(index, connect):
    index.put([entry("kept"), entry("redone")])
    longer = np.array([0, 0, 1], np.float32)
    with connect("other") as other:
        assert search(other, vector=longer, weight=1, model="other") == {}
        other.put([entry("redone", vector=longer, model="other")])
        assert list(search(other, vector=longer, weight=1, model="other")) == ids("redone")
    assert list(search(index, weight=1)) == ids("kept")


def test_what_one_connection_writes_another_sees(index, connect):
    index.put([entry("first")])
    assert list(search(index, weight=1)) == ids("first")
    with connect() as other:
        other.clear()
        other.put([entry("second")])
    assert list(search(index, weight=1)) == ids("second")


def test_more_than_ten_thousand_chunks_are_listed_and_removed(index):
    many = [entry(number, vector=None) for number in range(10_100)]
    index.put([*many, entry("other", source="other")])
    held = index.contents("docs")
    assert held.keys() == {each.chunk_id for each in many}
    index.remove(held)
    assert list(search(index)) == ids("other")
