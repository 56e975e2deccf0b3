from dataclasses import dataclass

from pipelines.actions.case import Case
from pipelines.actions.results import Result
from pipelines.actions.settings import ToolSettings
from pipelines.messages import Outcome
from pipelines.quoting.quoter import Quoter
from pipelines.retrieval.findings import Findings
from pipelines.retrieval.research import Research
from pipelines.tickets.desk import TicketDesk


@dataclass(frozen=True)
class Toolbox:
    """What the tools work with."""

    settings: ToolSettings
    desk: TicketDesk
    research: Research
    quoter: Quoter

    def quote(self, findings: Findings) -> Result | None:
        if not findings.sufficient:
            return None
        reply = self.quoter.run(findings)["reply"]
        return Result(reply.text, outcome=Outcome.ANSWERED, sources=reply.sources)

    def look_up(self, case: Case, query: str) -> Result | None:
        """The passage that answers, if the documents have one."""
        return self.quote(self.research.find(case.turn, query))
