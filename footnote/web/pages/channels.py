"""The Channels page."""

from footnote.web.routes import Routes

ROUTES: Routes = []
