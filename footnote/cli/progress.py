from collections.abc import Iterator
from contextlib import contextmanager

from knowledge.progress import OnProgress


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """Shown on a terminal only, and gone when the work is."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Starting", total=None)

        def show(stage: str, done: int, total: int) -> None:
            if stage != progress.tasks[0].description:
                progress.reset(task, description=stage)
            progress.update(task, completed=done, total=total)

        yield show
