"""Fills in the forms for channels, staff and queues as a browser does."""

from bs4 import BeautifulSoup

from db.channels import KnownChannel, note_joined


class Form:
    """The settings form of one response, with the values that it would send."""

    def __init__(self, visitor, response):
        self.visitor, self.status = visitor, response.status_code
        self.page = BeautifulSoup(response.text, "lxml")
        self.element = self.page.select_one("form.settings")
        self.values = {}
        for each in self.element.select("[name]:not(:disabled)") if self.element else ():
            if each.name == "select":
                chosen = each.select_one("[selected]") or each.option
                self.values[each["name"]] = [chosen["value"]]
            elif each.get("type") not in ("checkbox", "radio") or each.has_attr("checked"):
                self.values.setdefault(each["name"], []).append(each.get("value", each.text))

    def text(self, selector="main"):
        return " ".join(" ".join(each.text for each in self.page.select(selector)).split())

    @property
    def fault(self):
        return self.text("[role=alert]")

    def send(self, suffix="", **changes):
        """Returns the page that follows, whose `status` is the form's."""
        response = self.visitor.post(self.element["action"] + suffix, data=self.values | changes)
        status = response.status_code
        if response.is_redirect:
            response = self.visitor.get(response.headers["Location"])
        following = Form(self.visitor, response)
        following.status = status
        return following

    def save(self, suffix="", **changes):
        following = self.send(suffix, **changes)
        assert (following.status, following.fault) == (303, "")
        return following


def form_at(visitor, path):
    return Form(visitor, visitor.get(path))


def learn_channels(app, platform="slack", **details):
    """As `serve` does. Each keyword is a channel's name, and its Slack id is C and that name."""
    channels = [
        KnownChannel(platform=platform, name=name, **{"id": f"C{name.upper()}"} | columns)
        for name, columns in details.items()
    ]
    with app.database.write() as session:
        note_joined(session, platform, channels)
