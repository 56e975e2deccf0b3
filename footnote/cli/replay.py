"""`footnote replay`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from db.common.errors import FootnoteError
from db.common.text import counted
from footnote.cli.common import JsonOption, open_app, print_json, print_safely, progress_bar

if TYPE_CHECKING:
    from bots.platforms.base import Platform
    from footnote.replay import ReplayReport
    from footnote.settings import Settings

OUTCOMES = {
    "answered": "would be answered",
    "clarified": "would get a question back",
    "declined": "would be declined",
    "failed": "failed",
}
SKIP_REASONS = {
    "no_question": "with no question",
    "staff_post": "posted by staff",
    "already_answered": "that the bot has already replied to",
    "not_for_documents": "about an order, a ticket, code or a private topic",
    "too_long": "over the length limit",
    "forgotten": "from people who were forgotten",
}


def replay(
    channel: Annotated[
        str,
        typer.Argument(
            metavar="PLATFORM:CHANNEL",
            help="A channel's id, as in slack:C0123 or discord:1100. In Slack, its name works too.",
        ),
    ],
    days: Annotated[int, typer.Option(min=1, max=3650, help="How far back to read.")] = 30,
    again: Annotated[
        bool,
        typer.Option("--again", help="Also repeat what was replayed before, as after an ingest."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Work out what the bot would have replied to a channel's past questions. It posts nothing."""
    from db.replay import figures
    from footnote.replay import replay_channel
    from footnote.settings import load_settings

    settings = load_settings()
    platform, name = _locate(channel, settings)
    if 0 < (kept := settings.privacy.retention_days) < days:
        days = kept
        _warn(f"Reading {counted(days, 'day')} only, which is privacy.retention_days.")
    with open_app(settings, needs_documents=True) as app:
        if not app.live_settings.current().platform(platform.name).staff:
            _warn(
                f"{platform.name}.staff is not set, so no reply counts as staff's, their own posts "
                "count as questions, and only solved forum posts get a draft. "
                "Choose staff on the dashboard's Staff page."
            )
        with progress_bar() as show:
            report = replay_channel(app, platform, name, days, again=again, on_progress=show)
        with app.database.read() as session:
            drafts = figures.counts(session, report.channel.id)["drafts"]
    url = f"{settings.web.public_url}/replay/{report.channel.id}"
    if as_json:
        print_json(_as_json(report) | {"drafts": drafts, "url": url})
    else:
        print_safely("\n".join(_summary(report, days, drafts, url)))
    rerun = "Run the command again" + (", without --again," if again else "")
    if report.stopped_by:
        raise FootnoteError(f"The replay is unfinished. {report.stopped_by}\n{rerun} to resume.")
    if report.outcomes["failed"]:
        raise FootnoteError(f"Some questions failed. {rerun} to retry them.")


def _locate(typed: str, settings: "Settings") -> tuple["Platform[Any]", str]:
    platforms = {each.name: each for each in settings.platforms()}
    name, _, channel = (part.strip() for part in typed.partition(":"))
    if not (channel and (platform := platforms.get(name.lower()))):
        examples = " or ".join(f"{each}:ID" for each in platforms)
        raise FootnoteError(f"Name the platform and the channel, as in {examples}.")
    if not platform.is_on:
        raise FootnoteError(f"{platform.name.title()} is off. Set {platform.switch}.")
    return platform, channel


def _warn(text: str) -> None:
    print_safely(text, err=True)


def _summary(report: "ReplayReport", days: int, drafts: int, url: str) -> list[str]:
    channel, total = report.channel, report.outcomes.total()
    audiences = " + ".join(channel.audiences or ["no"])
    found = counted(total, "question") + (" so far" if report.stopped_by else "")
    lines = [
        f"#{channel.name}: {found} in the last {counted(days, 'day')}, "
        f"replayed with {audiences} documents."
    ]
    for outcome, label in OUTCOMES.items():
        if count := report.outcomes[outcome]:
            lines.append(f"  {count:,} {label} ({count / total:.0%})")
    if report.skipped:
        lines.append(f"Left out {counted(report.skipped.total(), 'message')}:")
        lines += [f"  {n:,} {SKIP_REASONS[reason]}" for reason, n in report.skipped.most_common()]
    if report.unchanged:
        kept = counted(report.unchanged, "result")
        lines.append(f"Kept {kept} from an earlier replay. Use --again if the documents changed.")
    if report.model_calls:
        lines.append(f"Made {counted(report.model_calls, 'model call')}.")
    if drafts:
        lines.append(
            f"{counted(drafts, 'draft answer is', 'draft answers are')} waiting for review."
        )
    if total:
        lines.append(f"See {url} while `footnote dashboard` or `footnote serve` is running.")
    return lines


def _as_json(report: "ReplayReport") -> dict[str, Any]:
    return {
        "platform": report.channel.platform,
        "channel": report.channel.channel,
        "since": report.since.isoformat(),
        "finished": not report.stopped_by,
        "questions": report.outcomes.total(),
        "outcomes": {name: report.outcomes[name] for name in OUTCOMES},
        "left_out": {name: report.skipped[name] for name in SKIP_REASONS},
        "model_calls": report.model_calls,
    }
