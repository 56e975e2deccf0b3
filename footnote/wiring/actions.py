import logging
from typing import TYPE_CHECKING

from pipelines.tickets.desk import TicketDesk

if TYPE_CHECKING:
    from footnote.app import App
    from pipelines.actions.concierge import Concierge

log = logging.getLogger(__name__)


def build_desk(app: "App") -> TicketDesk:
    return TicketDesk(app.database, app.settings.tickets, app.settings.web.public_url)


def build_concierge(app: "App") -> "Concierge":
    # These import Haystack, which `footnote tickets` has no need to wait for.
    from pipelines.actions.concierge import Concierge
    from pipelines.actions.records.store import RecordStore
    from pipelines.actions.toolbox import Toolbox

    settings, answering = app.settings, app.answering
    toolbox = Toolbox(
        settings.tools, app.desk, answering.replying.search, answering.replying.quoter
    )
    agent = None
    if answering.model:
        from pipelines.actions.agent import ToolAgent
        from pipelines.actions.plugins import Plugins

        judge, plugins = answering.replying.judge, Plugins(settings.tools)
        agent = ToolAgent(answering.model, judge, answering.prompts, toolbox, plugins)
    elif settings.tools.plugins:
        log.warning("Plugins need a model, so they are off. Set GEMINI_API_KEY or model.base_url.")
    records = RecordStore(app.database, settings.records)
    return Concierge(app.database, records, toolbox, agent)
