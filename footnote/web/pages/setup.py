"""What remains to be set up."""

from footnote.app import App
from footnote.web.routes import Routes


def remaining_steps(app: App) -> list[str]:
    return [] if app.library.catalog.sources() else ["Add a source."]


ROUTES: Routes = []
