import re
from collections.abc import Iterable

_LONG_WORD = re.compile(r"[^\W\d_]{5,}")


class Speller:
    """Undoes swapped letters, which an embedder reads as another word altogether.

    It knows no words but those of the texts that it is given.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._known = set(_LONG_WORD.findall(" ".join(texts).lower()))

    def mended(self, text: str) -> str:
        return _LONG_WORD.sub(lambda found: self._mended(found[0]), text)

    def _mended(self, typed: str) -> str:
        word = typed.lower()
        swaps = (
            word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1)
        )
        return next((each for each in (word, *swaps) if each in self._known), typed)
