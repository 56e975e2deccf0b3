"""A sync schedule as people write it: an interval, a cron line, or off."""

import re
from datetime import datetime, timedelta

_INTERVAL = re.compile(r"([1-9]\d{0,5}) ?(s|m|h|d|w)(?:ec|econd|in|inute|r|our|ay|eek)?s?")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_LONGEST = timedelta(days=3650)
_NUMBERED_DAYS = re.compile(r"(?:\*|([0-7])(?:-([0-7]))?)(?:/([1-7]))?")
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun")


def next_time(schedule: str, last: datetime) -> datetime | None:
    """When the sync after the one at `last` is due. Cron lines are in the machine's time zone."""
    if schedule == "off":
        return None
    if interval := _INTERVAL.fullmatch(schedule):
        return last + min(timedelta(**{_UNITS[interval[2]]: int(interval[1])}), _LONGEST)
    from apscheduler.triggers.cron import CronTrigger

    *fields, weekdays = schedule.split()
    named = ",".join(map(_day_names, weekdays.split(",")))
    trigger = CronTrigger.from_crontab(" ".join([*fields, named]))
    due: datetime | None = trigger.get_next_fire_time(None, last + timedelta(microseconds=1))
    return due


def checked_schedule(text: str) -> str:
    schedule = " ".join(text.lower().split())
    try:
        due = next_time(schedule, datetime.now().astimezone())
    except ValueError as error:
        raise ValueError(
            'write an interval such as 30m, a cron line such as "0 3 * * *", or off'
        ) from error
    if due is None and schedule != "off":
        raise ValueError("that day never comes; to sync only by hand, write off")
    return schedule


def _day_names(days: str) -> str:
    # Cron counts weekdays from Sunday and APScheduler from Monday; names mean the same to both.
    numbered = _NUMBERED_DAYS.fullmatch(days)
    if not numbered:
        return days
    first, last, step = numbered.groups()
    end = last or (first if first and not step else 6)
    return ",".join(_DAYS[int(first or 0) : int(end) + 1 : int(step or 1)])
