"""The bot's own search, for a caller who reads the sections in place of its language model."""

from pydantic import BaseModel, Field

from footnote.app import App
from knowledge.markdown.rendering import readable
from pipelines.answering.prompt_budget import within_budget
from pipelines.attachments.secrets import mask_secrets
from pipelines.messages import Place
from pipelines.retrieval.findings import Search

MOST_SECTIONS = 10
_MOST_CHARACTERS = 20_000


class Section(BaseModel):
    document: str = Field(description="The document's path within its source.")
    section: str = Field(description="The section's heading, after the headings above it.")
    url: str | None = Field(description="Its address, if it has one.")
    text: str = Field(description="Its text, or the matching part of it, as Markdown.")


class SearchResult(BaseModel):
    sections: list[Section] = Field(description="The best match comes first.")
    note: str | None = Field(default=None, description="Why there are no sections.")


def find_sections(app: App, query: str, place: Place) -> SearchResult:
    """Blocks. As in a question, a private topic is refused and secrets are masked first."""
    query = mask_secrets(query)
    if app.answering.documents.privacy.touches(query):
        return SearchResult(sections=[], note="That topic is private, so it was not searched for.")
    found = app.find(Search(query, place)).passages
    sections = [
        # Private details are looked for in the readable text, so the raw text must not be sent.
        Section(
            document=each.document,
            section=each.heading,
            url=each.url,
            text=readable(each.text, each.url),
        )
        for each in within_budget(found, MOST_SECTIONS, _MOST_CHARACTERS)
    ]
    return SearchResult(sections=sections, note=None if sections else "No section was found.")
