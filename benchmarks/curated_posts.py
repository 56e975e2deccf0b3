"""Whether an answer saved under a long post's title reaches the right posts, and only those.

    python -m benchmarks.curated_posts SET...

A SET is a file in benchmarks/grouping_sets or benchmarks/look_alikes. Its posts are asked through
the whole pipeline with no model and no documents, where a curated answer needs its lowest score.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.grouping import messages
from bots.platforms.terminal import terminal_question
from db.conversations import Exchange
from footnote.analytics.grouping import title_of
from footnote.app import App
from footnote.settings import Settings
from pipelines.messages import AttachedFile, Question
from pipelines.retrieval.gist import is_plain

OWN, SAME, WRONG = "posts get their own answer", "other posts get it", "posts get a wrong one"


@dataclass(frozen=True)
class Post:
    label: str
    question: Question
    title: str
    """What the form for its gap's answer starts with."""
    is_long: bool


def read_posts(app: App, file: Path) -> Iterator[Post]:
    for label, text, log in messages(file):
        files = (AttachedFile("app.log", log.encode()),) if log else ()
        question = replace(terminal_question(text), files=files)
        reply = app.assistant.answer(question)
        with app.database.read() as session:
            title = title_of(session.get_one(Exchange, reply.exchange_id))
        if title:
            yield Post(label, question, title, is_long=bool(log) or not is_plain(text))
        else:
            print(f"  left out, since it was taken for confidential: [{label}]")


@contextmanager
def answered(app: App, posts: list[Post]) -> Iterator[None]:
    store = app.curated_answers
    for post in posts:
        store.write(post.title, "Here is what to do.", "Sam", audience="public")
    yield
    for answer in store.answers():
        store.remove(answer.id)


def trials(app: App, posts: list[Post]) -> Iterator[tuple[str, Post, str]]:
    """The kind of each trial, the post asked, and the heading of the answer that it got, if any."""

    def cited(post: Post) -> str:
        return "".join(each.section for each in app.assistant.answer(post.question).sources)

    for label in dict.fromkeys(post.label for post in posts):
        group = [post for post in posts if post.label == label and post.is_long]
        for first in group:
            with answered(app, [first]):
                yield from ((OWN if post is first else SAME, post, cited(post)) for post in group)
        # With its own answer there, a post could not show that it would take another.
        with answered(app, [post for post in posts if post.label != label]):
            yield from ((WRONG, post, cited(post)) for post in group)


def main(*sets: str) -> None:
    for file in map(Path, sets):
        asked: Counter[str] = Counter()
        taken: Counter[str] = Counter()
        with (
            TemporaryDirectory() as home,
            closing(App(Settings.model_construct(home=Path(home)))) as app,
        ):
            for kind, post, heading in trials(app, list(read_posts(app, file))):
                asked[kind] += 1
                taken[kind] += bool(heading)
                if kind == OWN and not heading:
                    print(f"  missed its own: {post.title}")
                if kind == WRONG and heading:
                    print(f"  [{post.label}] {post.title}\n    wrongly got: {heading}")
        print(f"{file}:", "; ".join(f"{taken[k]} of {asked[k]} {k}" for k in (OWN, SAME, WRONG)))


if __name__ == "__main__":
    main(*sys.argv[1:])
