from datetime import datetime, timedelta

import pytest

from knowledge.schedule import checked_schedule, next_time

FRIDAY_NOON = datetime(2026, 1, 9, 12).astimezone()


@pytest.mark.parametrize(
    ("schedule", "hours"),
    [
        ("30m", 0.5),
        (" 6 Hours", 6),
        ("1d", 24),
        ("0 12 * * *", 24),
        ("0 3 * * 0", 39),
        ("0 3 * * 7", 39),
        ("0 3 * * SUN", 39),
        ("0 3 * * 1-5", 63),
        ("0 3 * * 0-6", 15),
        ("0 3 * * 2,6", 15),
        ("0 3 * * */3", 15),
    ],
)
def test_the_next_sync_is_when_cron_would_run_it(schedule, hours):
    due = next_time(checked_schedule(schedule), FRIDAY_NOON)
    assert due - FRIDAY_NOON == timedelta(hours=hours)


def test_off_is_never_due():
    assert next_time(checked_schedule("Off"), FRIDAY_NOON) is None


@pytest.mark.parametrize("schedule", ["", "often", "0m", "5", "61 * * * *", "0 3 * * 9"])
def test_anything_else_is_refused_with_examples(schedule):
    with pytest.raises(ValueError, match="such as 30m"):
        checked_schedule(schedule)
