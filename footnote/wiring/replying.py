from typing import Any

from db.database import Database
from footnote.settings import Settings
from footnote.wiring.knowledge import Knowledge
from knowledge.corpus import Corpus
from knowledge.encoders.entailment import EntailmentModel
from knowledge.lazy import made_once
from knowledge.spelling import Speller
from pipelines.curated.matcher import CuratedMatcher
from pipelines.llm import LanguageModel
from pipelines.lookup import Finder, FirstLookup
from pipelines.privacy import Privacy, Redactor
from pipelines.prompts import Prompts
from pipelines.quoting.quote_writer import QuoteWriter
from pipelines.quoting.quoter import Quoter
from pipelines.retrieval.crowd import Crowd
from pipelines.retrieval.follow_ups import FollowUps
from pipelines.retrieval.grader import Grader
from pipelines.retrieval.pipeline import SearchPipeline
from pipelines.retrieval.queries import QueryPlanner
from pipelines.retrieval.release_notes import ReleaseNotes
from pipelines.retrieval.reranker import Reranker
from pipelines.retrieval.retriever import Retriever
from pipelines.retrieval.scorers import Scorer, load_scorer
from pipelines.review import Reviewer
from pipelines.verify.judge import Judge
from pipelines.writer import Writer


class Replying:
    """The parts that search the documents and reply from them, each made when first needed."""

    def __init__(self, settings: Settings, database: Database, knowledge: Knowledge) -> None:
        self._settings = settings
        self._database = database
        self._knowledge = knowledge
        self._crowd = Crowd()

    @made_once
    def scorer(self) -> Scorer:
        return load_scorer(self._settings.search, self._knowledge.local_embedder)

    @made_once
    def judge(self) -> Judge:
        """The largest local model, which only a language model's answers need."""
        return EntailmentModel(self._settings.verify.judge)

    @made_once
    def privacy(self) -> Privacy:
        return Privacy(self._settings.voice, self._knowledge.local_embedder)

    @made_once
    def quoter(self) -> Quoter:
        return Quoter(self.scorer, self._crowd)

    @made_once
    def grader(self) -> Grader:
        corpus = Corpus(self._database, self._knowledge.local_embedder)
        return Grader(corpus, self._settings.answers)

    @made_once
    def search(self) -> SearchPipeline:
        settings, searcher = self._settings.search, self._knowledge.searcher
        embedder, sections = self._knowledge.local_embedder, self._settings.answers.sections
        return SearchPipeline(
            QueryPlanner(Speller(searcher, embedder.knows), FollowUps(searcher)),
            Retriever(searcher, ReleaseNotes(embedder), settings),
            Reranker(self.scorer, self._crowd, settings, sections),
            self.grader,
            CuratedMatcher(self._database, embedder),
            Redactor(self.privacy, max(sections, settings.rerank_depth)),
        )

    def steps(self, model: LanguageModel | None, prompts: Prompts) -> dict[str, Any]:
        answers = self._settings.answers
        steps: dict[str, Any] = {
            "first_lookup": FirstLookup(),
            "finder": Finder(self.search, answers, has_model=model is not None),
            "quote_writer": QuoteWriter(self.quoter, answers),
        }
        if model:
            steps["reviewer"] = Reviewer(model, prompts, answers)
            steps["writer"] = Writer(model, self.judge, prompts)
        return steps
