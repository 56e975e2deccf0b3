import json
import logging
from datetime import UTC, datetime

from db.conversations import Exchange
from footnote.monitoring.settings import MonitoringSettings
from pipelines.subject import current_subject

log = logging.getLogger(__name__)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "id": current_subject(),
            # With the traceback, if there is one.
            "message": super().format(record),
        }
        return json.dumps(line | getattr(record, "fields", {}))


def format_logs(settings: MonitoringSettings) -> None:
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    if settings.log_format == "json":
        formatter = JsonLines()
        logging.captureWarnings(True)
    for handler in logging.root.handlers:
        handler.setFormatter(formatter)


def log_exchange(exchange: Exchange) -> None:
    """Nothing of what was said, or who said it."""
    fields = {
        "exchange": exchange.id,
        "platform": exchange.platform,
        "outcome": exchange.outcome,
        "ms": exchange.ms,
        "model_calls": exchange.model_calls,
    }
    text = "Exchange %(exchange)d on %(platform)s: %(outcome)s in %(ms)d ms."
    log.info(text, fields, extra={"fields": fields})
