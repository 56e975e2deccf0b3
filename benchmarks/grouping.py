"""How well questions are grouped, beside grouping by each message's whole text.

    python -m benchmarks.grouping [--show] SET...

A SET is a file in benchmarks/grouping_sets, or a folder with a questions.jsonl, in which questions
with the same first relevant document count as one group. `--show` prints the groups and titles.
"""

import json
import sys
import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
from more_itertools import map_reduce

from footnote.analytics.grouping import _nearest_rows, question_vectors
from footnote.analytics.settings import AnalyticsSettings
from knowledge.encoders.embedder import LocalEmbedder
from knowledge.settings import DEFAULT_EMBEDDING_MODEL
from pipelines.attachments.line_picker import LinePicker
from pipelines.retrieval.gist import gist_of, is_plain

HELD_OUT = Path(__file__).parent / "grouping_sets" / "held_out.toml"
ORDERS = 20
EXCERPT_CHARACTERS = 4000


def messages(file) -> Iterator[tuple[str, str, str]]:
    """Each message's label, its text, and the text of its attached file, if it has one."""
    data = tomllib.loads(file.read_text("utf-8"))
    for question in data["questions"]:
        texts = [*question.get("short", []), *question.get("long", [])]
        told = question.get("told", {})
        texts += [data["stories"][story].replace("{}", words) for story, words in told.items()]
        yield from ((question["name"], text, "") for text in texts)
        for typed, line in question.get("attached", []):
            yield question["name"], typed, data["log"].replace("{}", line)


def written(file, embedder) -> Iterator[tuple[str, str]]:
    """Each message's label, and its text as the bot would search for it."""
    picker = LinePicker(embedder)
    for label, typed, log in messages(file):
        lines = picker.pick(log, typed, EXCERPT_CHARACTERS)[1] if log else ""
        yield label, f"{typed}\n```\n{lines}\n```" if typed and lines else typed or lines


def by_document(folder) -> Iterator[tuple[str, str]]:
    for case in map(json.loads, (folder / "questions.jsonl").read_text("utf-8").splitlines()):
        if case["relevant"] and not case["history"]:
            yield case["relevant"][0], case["question"]


def pairs(items) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(items).values())


def grouped(vectors) -> list[int]:
    return _nearest_rows(vectors[:0], vectors, AnalyticsSettings().same_meaning)[0]


def scores(labels, vectors, seed) -> tuple[float, float, float, float]:
    """For one order of arrival: right pairs, pairs made, groups, and groups that mix labels."""
    order = np.random.default_rng(seed).permutation(len(labels))
    groups = grouped(vectors[order])
    both = list(zip(groups, labels[order], strict=True))
    mixed = sum(count > 1 for count in Counter(group for group, _ in set(both)).values())
    return pairs(both), pairs(groups), len(set(groups)), mixed


def report(name, labels, vectors):
    right, made, groups, mixed = np.mean([scores(labels, vectors, s) for s in range(ORDERS)], 0)
    cosines = vectors @ vectors.T - 2 * np.eye(len(labels))
    has_partner = np.equal.outer(labels, labels).sum(axis=1) > 1
    nearest = (labels[cosines.argmax(axis=1)] == labels)[has_partner].mean()
    precision = f"{right / made:.2f}" if made else "   -"
    print(
        f"  {name:<11} pairwise precision {precision}, recall {right / pairs(labels):.2f};"
        f" {groups:.1f} groups, {mixed:.1f} mixed; nearest message is right {nearest:.2f}"
    )


def report_titles(questions):
    """Puts each short question in a held-out story, and looks for it in the title."""
    stories = cycle(tomllib.loads(HELD_OUT.read_text("utf-8"))["stories"].values())
    asked = [" ".join(each.split()).rstrip("?.") + "?" for each in questions]
    told = [(each, gist_of(next(stories).replace("{}", each))) for each in asked]
    alone = sum(title in question for question, title in told)
    print(f"  of {len(told)} short questions put in a story, {alone} are titled without the story")


def show(labelled, vectors):
    members = zip(grouped(vectors), labelled, strict=True)
    for group in map_reduce(members, lambda each: each[0], lambda each: each[1]).values():
        print(*(f"    [{label}] {gist_of(text)}" for label, text in group), "", sep="\n")


def main(*arguments):
    embedder = LocalEmbedder(DEFAULT_EMBEDDING_MODEL)
    question_vectors(["Loads ```both``` models"], embedder)
    for path in (Path(each) for each in arguments if each != "--show"):
        labelled = list(by_document(path) if path.is_dir() else written(path, embedder))
        labels, texts = np.array([each for each, _ in labelled]), [text for _, text in labelled]
        long = sum(not is_plain(text) for text in texts)
        print(f"{path.stem}: {len(texts)} messages, {long} long, {len(set(labels))} right groups")
        start = time.process_time()
        whole = embedder.embed_queries([text[:1000] for text in texts])
        middle = time.process_time()
        vectors = question_vectors(texts, embedder)
        costs = (
            1000 * each / len(texts) for each in (middle - start, time.process_time() - middle)
        )
        report("whole text", labels, whole)
        report("gist", labels, vectors)
        print("  processor time for a message: {:.0f} ms whole, {:.0f} ms by gist".format(*costs))
        if path.is_dir():
            report_titles([text for text in texts if is_plain(text)])
        if "--show" in arguments:
            show(labelled, vectors)


if __name__ == "__main__":
    main(*sys.argv[1:])
