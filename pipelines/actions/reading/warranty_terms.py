"""A question about one's own warranty, as the documents could answer it."""

from pipelines.actions.reading.rules import products
from pipelines.actions.reading.words import plain

ACCIDENTAL_DAMAGE = "Does the warranty cover accidental damage?"
DEFECT = "Does the warranty cover a defective product?"


def is_accident(words: str) -> bool:
    """Damage that a product arrived with is not its owner's doing."""
    return bool(products.ACCIDENT.search(words)) and not products.ON_ARRIVAL.search(words)


def general_question(text: str) -> str | None:
    """A policy says "accidental damage" and "period", where its reader says "dropped" and "end"."""
    words = plain(text)
    if products.ABOUT_COVER.search(words) and products.MISHAP.search(words) and is_accident(words):
        return ACCIDENTAL_DAMAGE
    if asked := products.HOW_LONG.fullmatch(words.removesuffix(" last")):
        product = (asked["named"] or asked["also_named"] or "").strip()
        return f"What is the warranty period{product and f' of the {product}'}?"
    return None
