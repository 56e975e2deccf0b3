"""Word documents, by way of the plain HTML that mammoth makes of them."""

import mammoth

from knowledge.formats.html.conversion import parse_html, to_markdown
from knowledge.formats.office import checked_archive
from knowledge.formats.parsed import ParsedDocument, Part, UnreadableError

STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1.title:fresh",
        "p[style-name^='toc '] => !",
        "p[style-name='TOC Heading'] => !",
        "p[style-name='List Bullet'] => ul > li:fresh",
        "p[style-name='List Number'] => ol > li:fresh",
        "p[style-name='List Bullet 2'] => ul|ol > li > ul > li:fresh",
        "p[style-name='List Number 2'] => ul|ol > li > ol > li:fresh",
        "p[style-name='Code'] => pre:separator('\\n')",
        "p[style-name='Source Code'] => pre:separator('\\n')",
        "p[style-name='HTML Preformatted'] => pre:separator('\\n')",
    ]
)
MAX_HEADING_CHARACTERS = 100


def read(path: str, content: bytes) -> list[ParsedDocument]:
    html = mammoth.convert_to_html(
        checked_archive(content),
        style_map=STYLES,
        include_embedded_style_map=False,
        # Keeps an image's description, and leaves its bytes unread.
        convert_image=mammoth.images.img_element(lambda _: {}),
    ).value
    page = parse_html(html)
    if page.img and not page.get_text(strip=True):
        raise UnreadableError("It holds only pictures, as a scan does. Run OCR on it first.")
    for back_link in page.select("a[href^='#footnote-ref'], a[href^='#endnote-ref']"):
        back_link.clear()
    if not page.select_one("h1:not(.title), h2, h3"):
        # Many authors make a heading by pressing Bold.
        for paragraph in page.select("body > p:has(> strong)"):
            text = paragraph.get_text().strip()
            bold = "".join(run.get_text() for run in paragraph.select("strong")).strip()
            if text == bold and len(text) <= MAX_HEADING_CHARACTERS and not text.endswith("."):
                paragraph.name = "h2"
    title = page.select_one("h1.title")
    return [ParsedDocument(path, (Part(to_markdown(page)),), title.get_text() if title else "")]
