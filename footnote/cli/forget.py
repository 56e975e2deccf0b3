from typing import Annotated

import typer

from db.errors import FootnoteError
from footnote.cli.common import JsonOption, open_app, print_json


def forget(
    user: Annotated[str, typer.Argument(help="A Slack or Discord user id, or an email address.")],
    as_json: JsonOption = False,
) -> None:
    """Delete, for good, everything that is stored about one person."""
    from db import erasure

    if not user.strip():
        raise FootnoteError("Name the person by a user id or an email address.")
    with open_app() as app:
        with app.database.write() as session:
            counts = erasure.erase(session, erasure.identify(session, user))
        app.database.empty_log()
    if as_json:
        print_json(counts)
    elif any(counts.values()):
        typer.echo("Deleted:")
        typer.echo("\n".join(f"  {name}: {count:,}" for name, count in counts.items() if count))
    else:
        typer.echo(f"Nothing is stored about {user}. Use an id or an address, not a name.")
