"""The troubleshooting entry for what somebody says is wrong with their product."""

from dataclasses import replace

from knowledge.sections import SEPARATOR
from knowledge.terms import terms
from pipelines.actions.case import Case
from pipelines.actions.reading.words import plain
from pipelines.actions.results import Result
from pipelines.actions.toolbox import Toolbox
from pipelines.retrieval.symptoms import is_remedy

# These say that something is wrong, and not what.
VAGUE = "problem symptom issue error fault faulty defective broken product received not keeps work"


def remedy(toolbox: Toolbox, case: Case) -> Result | None:
    """Only one that is for this product and names the symptom: nobody asked for a near miss."""
    product, problem = case.dialogue.product or "", case.dialogue.problem or ""
    named = _terms(product)
    untelling = named | _terms(VAGUE)
    if not (named and (told := _terms(problem) - untelling)):
        return None
    findings = toolbox.find(case, f"{product} troubleshooting: {problem}")
    entries = tuple(
        passage
        for passage in findings.passages
        if is_remedy(f"{passage.heading}\n{passage.chunk}")
        and named & _terms(f"{passage.heading} {passage.chunk}")
    )
    found = toolbox.quote(case, replace(findings, passages=entries, sufficient=bool(entries)))
    if found is None:
        return None
    # An entry names its symptom in its first line or in its heading.
    titles = found.text.partition("\n")[0], found.sources[0].section.rpartition(SEPARATOR)[2]
    symptoms = (_terms(title) - untelling for title in titles)
    if any(2 * len(symptom & told) > len(symptom) for symptom in symptoms):
        return replace(found, text=f"This may fix it:\n\n{found.text}")
    return None


def _terms(text: str) -> set[str]:
    words = plain(text)
    # A search ignores "on", which tells "does not turn on" from "does not turn off".
    return {*terms(words), *{"on"}.intersection(words.split())}
