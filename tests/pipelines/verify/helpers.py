from knowledge.search import Passage
from pipelines.verify.evidence import Evidence

SOURCES = {
    "Kettle > Warranty": "The Steel kettle has a warranty of 24 months. The Glass kettle has a "
    "warranty of 12 months. Limescale damage is not covered. A repair costs $39.",
    "Kettle > Support": "Write to help@kettle.example or see https://kettle.example/help. Quote "
    "part KT-20 on Monday to Friday. The offer ends on 3 March 2027.",
    "Kettle > API": "Read the second kettle from the list with items[1] in a script.\n\n"
    "```python\nkettles = client.list()\nprint(kettles[1])\n```",
    "Kettle > Club": "| Perk | Basic | Plus |\n| - | - | - |\n| Monthly fee | $4 | $9 |\n\n"
    "Paying yearly saves 15%. Members call 0800 555 0199 until 17:30. Prices change on 2027-05-31. "
    "Fees are not refundable. Servers are in Frankfurt. Install it with `pip install kettle`.",
}
TRUE = "The Steel kettle has a warranty of 24 months [1]."


def evidence(sources):
    return [
        Evidence.of(Passage("", "", name, name, text, name, None, "public", 1))
        for name, text in sources.items()
    ]


class Recorder:
    """Passes pairs on to a judge, and keeps each batch."""

    def __init__(self, judge):
        self._judge = judge
        self.batches = []

    def weigh(self, pairs):
        self.batches.append(pairs)
        return self._judge.weigh(pairs)
