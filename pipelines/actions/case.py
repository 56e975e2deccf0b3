from contextlib import suppress
from functools import cached_property
from typing import TypeVar, cast

from db.dialogues import Dialogue
from db.records import Order, Product, Record, key_of
from pipelines.actions.reading import names
from pipelines.actions.reading.intents import Reading, read
from pipelines.actions.records.store import RecordStore
from pipelines.actions.results import Result, ToolError
from pipelines.messages import Outcome
from pipelines.turn import Turn

R = TypeVar("R", bound=Record)
HOW_TO_IDENTIFY = {
    "discord": "Ask our team for a link code, then use `/link` with it.",
    "terminal": "Start Footnote with `--as` and your email address.",
}


class Case:
    """One asker's records and the matter in hand. Tools reach records through nothing else."""

    def __init__(self, turn: Turn, dialogue: Dialogue, store: RecordStore) -> None:
        self.turn = turn
        self.question = turn.question
        self.dialogue = dialogue
        self._store = store
        self._asker = turn.question.asker
        self._email = self._asker.email.strip().lower() if self._asker.email else None
        self._found: dict[tuple[type[Record], str], Record | None] = {}

    @cached_property
    def products(self) -> list[Product] | None:
        """The asker's own. None when they cannot be listed."""
        products = self.owned(Product)
        self.dialogue.product_names = [product.product for product in products or ()]
        return products

    @property
    def has_trouble(self) -> bool:
        return read(self.dialogue.problem or "").reports_trouble

    def owned(self, model: type[R], customer: str = "") -> list[R] | None:
        """The asker's records. Staff alone may name another customer."""
        email = customer.lower() if customer and self._asker.is_staff else self._email
        return self._store.owned_by(model, email) if email else []

    def find(self, model: type[R], identifier: str) -> R | None:
        """Somebody else's record is as unknown as one that does not exist."""
        if not (self._email or self._asker.is_staff):
            return None
        if (model, identifier) not in self._found:
            self._found[model, identifier] = self._store.find(model, identifier)
        record = cast(R | None, self._found[model, identifier])
        if record and (self._asker.is_staff or record.email == self._email):
            return record
        # People leave out the prefix, and an API may want the punctuation that they did not type.
        key = key_of(identifier)
        endings = [own for own in self.owned(model) or () if own.key.endswith(key)]
        whole = len(endings) == 1 and not endings[0].key.removesuffix(key)[-1:].isdigit()
        return endings[0] if whole and len(key) >= 3 else None

    def owns(self, record: Record) -> bool:
        return record.email == self._email

    def barred(self, customer: str = "") -> Result | None:
        """Why there can be no lookup, if so."""
        if self._asker.is_staff:
            return None
        if not self._email:
            mend = HOW_TO_IDENTIFY.get(self.question.place.platform, "")
            text = f"I can't tell which customer you are, so I can't look that up. {mend}"
        elif customer and customer.lower() != self._email:
            text = "I can only look up your own records."
        else:
            return None
        return Result(text.strip(), outcome=Outcome.CLARIFIED, offers_ticket=True)

    def note_serial(self, serial: str, product: str | None = None) -> None:
        self.dialogue.serial, self.dialogue.product = serial, product

    def note_problem(self, reading: Reading, *, unsolved: bool = False) -> None:
        """Keeps the first report of trouble, and after it the latest two."""
        text = " ".join(reading.text.split())
        problem = self.dialogue.problem or ""
        if not self.has_trouble:
            self.dialogue.problem = text
        elif text not in problem and (unsolved or reading.reports_trouble):
            stop = "" if problem.endswith((".", "!", "?")) else "."
            first, *later = f"{problem}{stop}\n{text}".split("\n")
            self.dialogue.problem = "\n".join([first, *later[-2:]])

    def absorb(self, reading: Reading) -> None:
        """Notes what a message is about, when it asked for no lookup."""
        before = self.dialogue.serial
        for reference in reading.references:
            if reference.label == "serial":
                self.note_serial(reference.text.upper())
            elif reference.label == "order":
                self.dialogue.order_id = reference.text.upper()
        # A records API that is down must not keep anyone from a person.
        with suppress(ToolError):
            self._absorb_records(reading)
        if before and before != self.dialogue.serial and not reading.references:
            self.dialogue.problem = None

    def _absorb_records(self, reading: Reading) -> None:
        products = self.products or []
        labelled = any(reference.label == "serial" for reference in reading.references)
        meant = names.spelled_out(reading.text, [product.key for product in products])
        if not (meant or labelled):
            meant = names.named(reading.words, [product.product for product in products])
        if len(meant) == 1:
            self.note_serial(products[meant[0]].serial, products[meant[0]].product)
            return
        for reference in reading.references[-2:]:
            if product := reference.label in (None, "serial") and self.find(
                Product, reference.text
            ):
                self.note_serial(product.serial, product.product)
            elif order := reference.label in (None, "order") and self.find(Order, reference.text):
                self.dialogue.order_id = order.order_id
