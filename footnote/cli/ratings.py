import typer

from footnote.cli.common import open_app


def export_ratings() -> None:
    """Print the exchanges that people rated, as a file for `footnote eval`."""
    from footnote.evaluation.rated import rated_lines

    with open_app() as app:
        for line in rated_lines(app.database):
            typer.echo(line)
