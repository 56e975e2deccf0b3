"""A loopback model that always cooperates, so that only Footnote's own work is measured."""

import re
from contextlib import contextmanager

from tests.fakes.loopback import serving
from tests.fakes.models import FakeModel, Say


@contextmanager
def cooperative_model(delay=0):
    """Yields the address of a server that takes `delay` seconds over each call."""
    model = FakeModel()
    model.otherwise = lambda request: Say(_reply(request), delay=delay)
    with serving(model.app) as url:
        yield url


def _reply(request):
    """Answers with the first line of the first source. The peers' other calls get a yes."""
    source = re.search(r"^\[1\].*\n\s*(.*)", request.text, re.M)
    return f"{source[1]} [1]" if source else "Yes."
