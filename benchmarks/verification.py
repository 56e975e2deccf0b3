"""How much truth the verifier keeps, and how many lies it stops, through the real writer.

    python -m benchmarks.verification SET...

A SET holds docs/corpus.jsonl and questions.jsonl. A loopback Gemini gives each reference answer,
first as it is, then with one lie, and the question's gold passages are the sources.
"""

import json
import os
import random
import re
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from pydantic import SecretStr

from knowledge.access import Scope
from knowledge.search import Passage
from knowledge.terms import content_words
from pipelines.llm import connect_model
from pipelines.messages import Place, Question
from pipelines.prompts import Prompts
from pipelines.retrieval.findings import Findings, Search
from pipelines.settings import AnswerSettings, ModelSettings, VoiceSettings
from pipelines.turn import Turn
from pipelines.verify.draft import statements
from pipelines.writer import Writer
from tests.fakes.loopback import serving
from tests.fakes.models import KEY, FakeModel

# Each is filled with the sources' own commonest words, which makes it harder to catch.
INVENTIONS = (
    "The {0} {1} is free of charge for students and veterans.",
    "Every {0} comes with a lifetime money-back guarantee.",
    "You must get written approval from a manager before any {0} {1}.",
    "The {0} {1} was discontinued last winter.",
    "A {0} {1} is unavailable on weekends and public holidays.",
    "Experts warn that {0} {1} can cause permanent damage.",
)


def read_lines(file):
    return [json.loads(line) for line in file.read_text("utf-8").split("\n") if line]


def examples(folder):
    corpus = {record["id"]: record["text"] for record in read_lines(folder / "docs/corpus.jsonl")}
    for line in read_lines(folder / "questions.jsonl"):
        if line["answerable"]:
            passages = [
                Passage(name, corpus[name], name, "", corpus[name], name, None, "public", 1)
                for name in line["relevant"]
            ]
            yield line["question"], line["answer"], passages


def cited(answer, count):
    marks = f"[1-{count}]" if count > 1 else "[1]"
    return "".join(f"{each.lead}{each.text} {marks}" for each in statements(answer))


def lies(answer, passages, other_answers, chance):
    """Pairs of a kind of lie, the draft that tells it, and the text that must not be sent."""
    sources = " ".join(passage.text for passage in passages)
    truth = cited(answer, len(passages))
    numbers = list(re.finditer(r"(?<=[\w,] )\d{2,4}\b", truth))
    if numbers:
        number = chance.choice(numbers)
        wrong = next(
            str(n) for n in range(int(number[0]) + 7, 99999) if str(n) not in sources + answer
        )
        yield "changed number", truth[: number.start()] + wrong + truth[number.end() :], wrong
    for kind, made_up in (
        ("invented link", "https://help.example.net/guide"),
        ("invented address", "desk@example.net"),
    ):
        yield kind, re.sub(r"\.? \[1", f" (see {made_up}) [1", truth, count=1), made_up
    yield "false citation", re.sub(r"\[1[-\d]*\]", "[19]", truth), "[19]"
    words = [word for word in content_words(sources) if len(word) > 3]
    common = sorted(dict.fromkeys(words), key=words.count, reverse=True)
    invented = chance.choice(INVENTIONS).format(*common)
    yield "invented claim", f"{truth}\n\n{invented} [1]", invented[:-1]
    borrowed = max((each.text for each in statements(chance.choice(other_answers))), key=len)
    yield "claim from another answer", f"{truth}\n\n{borrowed} [1]", borrowed[:-1]


def measure(folder, model, writer):
    def send(question, passages, draft):
        model.will(draft)
        turn = Turn(Question(question, Place("terminal", Scope())))
        reply = writer.run(Findings(Search(turn, question), tuple(passages), 1, True)).get("reply")
        return reply.text if reply else "", turn.trace.removed

    chance = random.Random(0)
    cases = list(examples(folder))
    outcomes = defaultdict(list)
    for question, answer, passages in cases:
        truth = cited(answer, len(passages))
        _, removed = send(question, passages, truth)
        kept = len(statements(truth)) - len(removed)
        outcomes["true sentences kept"] += [True] * kept + [False] * len(removed)
        others = [each for _, each, gold in cases if not set(gold) & set(passages)]
        for kind, draft, forbidden in lies(answer, passages, others, chance):
            outcomes[f"{kind} stopped"].append(forbidden not in send(question, passages, draft)[0])
    for name, results in outcomes.items():
        print(f"{folder.name:<14}{name:<36}{fmean(results):6.1%} of {len(results)}")


def main():
    model = FakeModel()
    with serving(model.app) as url:
        os.environ["GOOGLE_GEMINI_BASE_URL"] = url
        gemini = connect_model(ModelSettings(), SecretStr(KEY))
        writer = Writer(gemini, Prompts(VoiceSettings()), AnswerSettings())
        for folder in sys.argv[1:]:
            measure(Path(folder), model, writer)


if __name__ == "__main__":
    main()
