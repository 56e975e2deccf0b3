"""`footnote curated`: list, publish, remove and export curated answers."""

from textwrap import shorten
from typing import Annotated

import typer

from footnote.cli.common import AudienceOption, JsonOption, open_app, print_json, print_safely

commands = typer.Typer(help="Answers that the bot has learned from staff.", no_args_is_help=True)

AnswerId = Annotated[int, typer.Argument(metavar="ID", help="As `footnote curated list` shows it.")]
LISTED = ("id", "question", "answer", "author", "link", "origin", "audiences", "published")


@commands.command("list")
def list_(as_json: JsonOption = False) -> None:
    """List curated answers, newest first."""
    from knowledge.curated import reach_of

    with open_app() as app:
        answers = app.curated_answers.answers()
    if as_json:
        print_json(
            [
                {name: getattr(each, name) for name in LISTED}
                | {"created_at": each.created_at.isoformat()}
                for each in answers
            ]
        )
        return
    for each in answers:
        about = shorten(f"{each.author}: {each.question}", 90, placeholder="…")
        print_safely(f"{each.id:<5} {each.created_at:%Y-%m-%d}  {reach_of(each):<18} {about}")
    if not answers:
        typer.echo("There are no curated answers.")


@commands.command()
def publish(
    answer_id: AnswerId,
    audience: Annotated[str, typer.Option(help="The audience that may see it.")] = "public",
) -> None:
    """Publish an answer to an audience."""
    with open_app() as app:
        app.curated_answers.publish(answer_id, audience)
    typer.echo(f"Answer {answer_id} is published to {audience}.")


@commands.command()
def remove(answer_id: AnswerId) -> None:
    """Remove an answer."""
    with open_app() as app:
        app.curated_answers.remove(answer_id)
    typer.echo(f"Answer {answer_id} is removed.")


@commands.command()
def export(audiences: AudienceOption = None) -> None:
    """Print curated answers as Markdown."""
    from knowledge.access import audience_name

    with open_app() as app:
        chosen = frozenset(map(audience_name, audiences)) if audiences else None
        print_safely(app.curated_answers.export(chosen).rstrip())
