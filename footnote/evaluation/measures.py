"""Computes the measures of an evaluation run, and the best threshold for declining."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from db.common.errors import FootnoteError
from footnote.evaluation.cases import EvalResult
from pipelines.messages import Outcome


def measures(results: Sequence[EvalResult]) -> dict[str, float]:
    """Every measure that the labels allow."""
    ranks = [each.rank for each in results if each.case.relevant]
    answerable = [each.reply.outcome for each in results if each.case.should_answer]
    unanswerable = [each.reply.outcome for each in results if each.case.should_answer is False]
    routes = [(each.case.route, each.route) for each in results if each.case.route]
    questions = [got for wanted, got in routes if wanted == "question"]
    evidenced = [each for each in results if each.case.evidence]
    judged = evidenced and [r for r in results if r.case.evidence or r.case.should_answer is False]
    samples: dict[str, Sequence[float]] = {
        "hit@1": [rank == 1 for rank in ranks],
        "hit@5": [rank is not None and rank <= 5 for rank in ranks],
        "mrr": [1 / rank if rank else 0 for rank in ranks],
        "answered": [outcome == Outcome.ANSWERED for outcome in answerable],
        "declined": [outcome == Outcome.DECLINED for outcome in unanswerable],
        "right": [each.is_right for each in evidenced],
        "precision": [each.is_right for each in judged if each.reply.outcome == Outcome.ANSWERED],
        "right_or_related": [each.is_right or each.is_pointed_to for each in evidenced],
        **{
            f"{route}_recall": [got == route for wanted, got in routes if wanted == route]
            for route in ("question", "smalltalk", "rude")
        },
        "questions_as_smalltalk": [got == "smalltalk" for got in questions],
        "questions_as_rude": [got == "rude" for got in questions],
        "wrong_again": [bool(each.miss) for each in results if each.case.verdict == "wrong"],
        "model_calls": [each.reply.model_calls for each in results],
    }
    median, slow = np.percentile([each.reply.ms for each in results], [50, 95])
    means = {name: round(fmean(values), 3) for name, values in samples.items() if values}
    length = round(fmean(len(each.reply.text) for each in results))
    costs = {"mean_characters": length, "median_ms": round(median), "p95_ms": round(slow)}
    return {"questions": len(results), **means, **costs}


def calibrated_threshold(results: Sequence[EvalResult]) -> float:
    """The grade that best separates answerable from unanswerable questions, weighted equally."""
    graded = [(each.case.should_answer, each.grade) for each in results if each.grade is not None]
    yes = np.array([grade for answerable, grade in graded if answerable])
    no = np.array([grade for answerable, grade in graded if answerable is False])
    if not len(yes) or not len(no):
        raise FootnoteError("Calibration needs both answerable and unanswerable questions.")
    thresholds = np.linspace(0.01, 0.99, 99)
    merit = np.array([(yes >= each).mean() + (no < each).mean() for each in thresholds])
    best = thresholds[merit == merit.max()]
    return round(float(best[len(best) // 2]), 2)
