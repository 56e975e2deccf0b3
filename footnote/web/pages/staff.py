"""The Staff and queues page."""

from footnote.web.routes import Routes

ROUTES: Routes = []
