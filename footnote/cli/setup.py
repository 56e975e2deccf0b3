"""`footnote init` and `footnote doctor`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from db.common.errors import FootnoteError
from db.common.text import storable
from footnote.cli.common import harmless, open_app

_ABOUT_PROMPT = 'What is the bot for? Complete "It answers questions about …", or press Enter'


def init(
    about: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help='What the bot helps with, to complete "questions about …". It sets voice.scope. '
            "If you leave it out, you are asked for it in a terminal.",
        ),
    ] = None,
    agent_pane: Annotated[
        bool,
        typer.Option(
            "--agent-pane",
            help="Give the Slack app an agent pane, which needs a paid plan and excludes guests.",
        ),
    ] = False,
) -> None:
    """Write footnote.toml, .env and the Slack manifest here. Existing files are kept."""
    from bots.platforms.slack.manifest import manifest_text
    from footnote.settings import CONFIG_FILE
    from footnote.settings_reference import commented_config, commented_env

    has_config = Path(CONFIG_FILE).exists()
    if about is None and not has_config and _is_interactive():
        about = typer.prompt(_ABOUT_PROMPT, default="", show_default=False)
    about = " ".join((about or "").split())
    if storable(about) != about:
        raise FootnoteError("The bot's subject is not valid UTF-8. Check the terminal's encoding.")
    contents = {
        CONFIG_FILE: commented_config(about),
        ".env": commented_env(),
        "slack-manifest.yaml": manifest_text(agent_pane=agent_pane),
    }
    for name, content in contents.items():
        file = Path(name)
        if file.exists():
            typer.echo(f"Kept {name}, which is already here.")
            continue
        try:
            file.touch(mode=0o600 if name == ".env" else 0o644)
            file.write_text(content, "utf-8")
        except OSError as error:
            raise FootnoteError(f"Cannot write {name}: {error.strerror}.") from error
        typer.echo(f"Wrote {name}.")
    if about and has_config:
        typer.echo(f"--about was not used. Set scope under [voice] in {CONFIG_FILE}.", err=True)
    typer.echo(
        "Next: put your tokens in .env, run footnote serve, and add sources in its dashboard."
    )


def doctor() -> None:
    """Check the database, documents, models and services, and say how to fix what fails."""
    from footnote.doctor import Verdict, checks, examine

    ok = typer.style("ok  ", fg="green")
    marks = {
        Verdict.WARNING: typer.style("WARN", fg="yellow"),
        Verdict.FAILED: typer.style("FAIL", fg="red"),
    }
    healthy = True
    with open_app() as app:
        for part, check in checks(app):
            found = examine(part, check)
            healthy &= found.verdict != Verdict.FAILED
            text = harmless(f"{found.text} {found.in_shell}".rstrip())
            typer.echo(f"{marks.get(found.verdict, ok)}  {part:<10} {text}")
    raise typer.Exit(0 if healthy else 1)


def _is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
