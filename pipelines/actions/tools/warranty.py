"""Finding the product that somebody means, and where its warranty stands."""

import re
from datetime import date

from dateutil.relativedelta import relativedelta

from db.base import now
from db.records import Product, key_of
from pipelines.actions.case import Case
from pipelines.actions.reading import names
from pipelines.actions.reading.rules.products import COVER, ITEM
from pipelines.actions.reading.words import plain
from pipelines.actions.results import Result
from pipelines.messages import Outcome

TOOL, LIST = "warranty_status", "list_products"
LISTED = 10
NO_PRODUCTS = "I can't find any products under that email address."
NOUN = re.compile(
    rf"\bmy (?:new |old |other )?(?!(?:{ITEM}|{COVER}|serial|xref|coverage|"
    r"new|old|other)\b)(\w+)"
)


def warranty_end(purchased: date, months: int) -> date:
    """The last day of cover. A day that the final month lacks becomes that month's last."""
    return purchased + relativedelta(months=months)


def warranty_status(case: Case, serial: str = "", described: str = "") -> Result:
    """With neither a serial nor a product's name, it goes by the conversation and the profile."""
    if serial:
        case.note_serial(serial.upper())
    if barred := case.barred():
        return barred
    if serial:
        return _by_serial(case, serial)
    products, words = case.products or [], plain(described)
    candidates = candidates_for(products, described)
    remembered = case.dialogue.serial
    if (position := names.ordinal(words)) is not None and position < len(products):
        return _status(case, products[position])
    if not candidates and remembered and "other" in words.split():
        candidates = [product for product in products if product.key != key_of(remembered)]
    if len(candidates) == 1:
        return _status(case, candidates[0])
    if candidates and key_of(remembered or "") not in {product.key for product in candidates}:
        return _which(candidates, numbered=len(candidates) == len(products))
    if not remembered and case.products == [] and not case.question.asker.is_staff:
        return Result(NO_PRODUCTS, TOOL, private=True, offers_ticket=True)
    if not (remembered or len(products) == 1):
        return _which(products, numbered=True)
    noun = None if candidates else NOUN.search(words)
    caveat = f"I see no product called “{noun[1]}”, so I went by this one. " if noun else ""
    return _by_serial(case, remembered or products[0].serial, caveat)


def candidates_for(products: list[Product], described: str) -> list[Product]:
    meant = names.spelled_out(described, [product.key for product in products])
    meant = meant or names.named(plain(described), [product.product for product in products])
    return [products[position] for position in meant]


def list_products(case: Case, customer: str = "") -> Result:
    if barred := case.barred(customer):
        return barred
    products = case.owned(Product, customer)
    if products is None:
        return _which([], numbered=False)
    lines = [f"- {_name(product)}, bought on {product.purchase_date}" for product in products]
    text = "Registered products:\n\n" + "\n".join(lines[: LISTED * 5])
    return Result(text if lines else NO_PRODUCTS, LIST, private=True)


def _by_serial(case: Case, serial: str, caveat: str = "") -> Result:
    if product := case.find(Product, serial):
        return _status(case, product, caveat)
    text = "I can't find that serial number among your products. Please check it for a typo."
    return Result(text, TOOL, private=True, offers_ticket=True)


def _status(case: Case, product: Product, caveat: str = "") -> Result:
    case.note_serial(product.serial, product.product)
    end = warranty_end(product.purchase_date, product.warranty_months)
    if not product.warranty_months:
        state = "was sold without a warranty"
    elif now().date() <= end:
        state = f"is under warranty until {end}"
    else:
        state = f"is out of warranty: it expired on {end}"
    whose = "Your" if case.owns(product) else f"{product.email}'s"
    bought = f"It was bought on {product.purchase_date}"
    cover = f" with {product.warranty_months} months of cover" if product.warranty_months else ""
    text = f"{caveat}{whose} {_name(product)} {state}. {bought}{cover}."
    return Result(text, TOOL, private=True, offers_ticket=True)


def _which(products: list[Product], *, numbered: bool) -> Result:
    if not 0 < len(products) <= LISTED:
        text = "Which product is it? Please give me its serial number."
        return Result(text, outcome=Outcome.CLARIFIED, awaiting="warranty")
    # A number picks from all of the asker's products, so a narrower list shows none.
    lines = [
        f"{f'{number}.' if numbered else '-'} {_name(product)}"
        for number, product in enumerate(products, 1)
    ]
    text = "Which product do you mean?\n\n" + "\n".join(lines)
    return Result(text, outcome=Outcome.CLARIFIED, private=True, awaiting="warranty")


def _name(product: Product) -> str:
    return f"{product.product} ({product.serial})"
