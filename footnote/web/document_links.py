"""Turns a citation, which names its document and section, into a link within the dashboard."""

from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote as url_quote

from sqlalchemy.orm import Session

from db.curated import DOCUMENT, FOLDER, CuratedAnswer
from db.library import browsing
from db.library.documents import Document, Section, Source
from footnote.web.context import PAGE_SIZE, PageContext
from knowledge.sources.names import short_name
from knowledge.terms import words


@dataclass(frozen=True)
class DocumentLink:
    """Where a cited document opens. With no `href`, it has been removed or is withheld."""

    href: str = ""
    source: str = ""
    is_withheld: bool = False
    """It is now beyond the member's audiences, so not even its name may be shown."""


def link_to(
    context: PageContext,
    name: str,
    heading: str | None = None,
    sources: Collection[str] = (),
    quote: str = "",
) -> DocumentLink:
    """`sources` has the ids that it may be from, since two sources can use the same name."""
    sees = context.member.sees
    with context.app.database.read() as session:
        named = browsing.documents_named(session, name, [each for each in sources if each])
        if not named and DOCUMENT.fullmatch(name):
            return _answer_link(context, session, name)
        visible = [each for each in named if sees.admits([each[1].audience])]
        if not visible:
            return DocumentLink(is_withheld=bool(named))
        document, source, section = _best_match(session, visible, heading or "", quote)
        before = browsing.count_sections(session, document.id, section.position) if section else 0
    page = before // PAGE_SIZE + 1
    href = context.link(f"/documents/{url_quote(document.id, safe='')}", page=page > 1 and page)
    anchor = f"#section-{section.position}" if section else ""
    return DocumentLink(href + anchor, short_name(source.kind, source.location))


def _best_match(
    session: Session, candidates: list[tuple[Document, Source]], heading: str, quote: str
) -> tuple[Document, Source, Section | None]:
    """Of the sections under that heading, the first that holds most of the quote."""
    quoted = set(words(quote))
    headed = [
        (document, source, section)
        for document, source in candidates
        for section in browsing.sections_headed(session, document.id, heading)
    ]
    if not headed:
        return *candidates[0], None
    return max(headed, key=lambda each: len(quoted and quoted.intersection(words(each[2].text))))


def _answer_link(context: PageContext, session: Session, name: str) -> DocumentLink:
    answer = session.get(CuratedAnswer, int(name.removeprefix(FOLDER)))
    if answer is None or not answer.is_visible(context.member.sees):
        return DocumentLink(is_withheld=answer is not None)
    return DocumentLink(context.link(f"/answers/{answer.id}"), "curated answers")
