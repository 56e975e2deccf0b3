"""The forms for staff and queues."""

import pytest
from sqlalchemy import select

from db.channels import replace_staff_names
from db.conversations import Dialogue
from db.delivery.outbox import OutboxMessage
from knowledge.access import Scope
from pipelines.messages import Asker, Place, Question
from tests.footnote.web.helpers import texts
from tests.footnote.web.settings_forms import form_at, learn_channels
from tests.stored_settings import store

SLACK, NEW = "/staff/platforms/slack", "/staff/new-queue"
IT_PAGE, HR_PAGE = "/staff/queues/it", "/staff/queues/hr"
IT = {"platform": "slack", "staff_channel": "CIT", "staff": ["UIT"], "channels": ["CHELP"]}
HR = {"platform": "slack", "staff_channel": "CHR", "staff": ["UHR"], "confidential": True}
LEGAL = {"name": "legal", "staff_channel": "slack:CSPARE", "new_staff": "ULAW"}


@pytest.fixture
def start(make_app, visit):
    def started(stored=None, **tables):
        app = make_app(**tables)
        private = {name: {"is_private": True} for name in ("it", "hr", "staff", "spare")}
        learn_channels(app, help={}, general={}, **private)
        learn_channels(app, "discord", mods={"id": "603"})
        for name, queue in (stored or {}).items():
            store(app, f"tickets.queues.{name}", **queue)
        return visit(app).log_in()

    return started


def in_force(admin):
    return admin.app.live_settings.current()


def open_ticket(admin, *, audiences=("public",), topic=None):
    place = Place("slack", Scope(frozenset(audiences)), "CHELP")
    question, desk = Question("My lamp flickers", place, Asker("ann")), admin.app.desk
    return (
        desk.open_confidential(question, topic) if topic else desk.open(question, Dialogue())
    ).ticket


def test_staff_are_added_by_id_shown_by_name_and_removed(start):
    admin = start(slack={"staff_group": "SFIXED"})
    typed = "u01sam,  <@U02LEE|Lee Chan> https://larkspur.slack.com/team/U03MAX"
    form_at(admin, SLACK).save(new_staff=typed, staff_channel="slack:CSTAFF")
    assert in_force(admin).slack.staff == {"U01SAM", "U02LEE", "U03MAX"}
    with admin.app.database.write() as session:
        replace_staff_names(session, "slack", {"U01SAM": "Sam", "U02LEE": "Lee"})
    assert texts(admin.get("/staff"), "dd")[:3] == [
        "Lee, Sam, U03MAX",
        "#staff (Slack)",
        "SFIXED fixed",
    ]
    form_at(admin, SLACK).save(staff=["U02LEE"])
    assert in_force(admin).slack.staff == {"U02LEE"}


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"new_staff": "U01SAM, wendy"}, "“wendy” is not the id of a member on Slack"),
        ({"staff_group": "@support"}, "not the id of a group"),
        ({"staff_channel": "slack:CHR"}, "“hr” needs a channel of its own"),
        ({"staff_channel": "discord:603"}, "no longer on offer"),
        ({"staff_channel": ""}, "shadow mode needs a staff channel"),
    ],
)
def test_mistaken_staff_settings_are_refused(start, changes, advice):
    admin = start({"hr": HR}, slack={"channels": {"CHELP": {"mode": "shadow"}}})
    store(admin.app, "slack", staff_channel="CSTAFF")
    before = in_force(admin)
    refused = form_at(admin, SLACK).send(**{"new_staff": "U01SAM"} | changes)
    assert (refused.status, advice in refused.fault) == (400, True)
    assert refused.values["new_staff"][0].startswith("U01SAM")
    assert in_force(admin).slack == before.slack


def test_two_admins_who_each_add_and_remove_somebody_keep_all_of_that(start):
    admin = start()
    store(admin.app, "slack", staff=["ULEE", "USAM"])
    first, second = form_at(admin, SLACK), form_at(admin, SLACK)
    first.save(staff=["ULEE"], new_staff="UANN")
    warned = second.send(staff=["USAM"], new_staff="UBOB")
    assert warned.status == 409
    warned.save()
    assert in_force(admin).slack.staff == {"UANN", "UBOB"}


def test_a_queue_is_added_changed_and_removed(start):
    admin = start()
    added = LEGAL | {"name": " Légal  team ", "topics": "contracts\r\n\r\n NDAs "}
    listed = form_at(admin, NEW).save(**added, channels=["CHELP", "603"])
    queue = in_force(admin).tickets.queues["Légal team"]
    assert (queue.topics, queue.channels) == (("contracts", "NDAs"), {"CHELP", "603"})

    page = listed.page.find("a", string="Légal team")["href"]
    form_at(admin, page).save(staff_channel="discord:603", staff=[], new_staff="801")
    queue = in_force(admin).tickets.queues["Légal team"]
    assert (queue.platform, queue.staff, len(queue.topics)) == ("discord", {"801"}, 2)
    form_at(admin, page).save("/remove")
    assert in_force(admin).tickets.queues == {}


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"name": "Default"}, "already a queue"),
        ({"name": "IT"}, "already a queue"),
        ({"name": "a/b"}, "letters, digits"),
        ({"staff_channel": ""}, "Choose the channel"),
        ({"new_staff": ""}, "at least one member of staff"),
        ({"new_staff": "801"}, "not the id of a member on Slack"),
        ({"channels": ["CHELP"]}, "#help already go to another queue"),
        ({"confidential_topics": ["health"]}, "Only a confidential queue"),
        ({"confidential": "yes", "staff_channel": "slack:CIT"}, "needs a channel of its own"),
    ],
)
def test_a_mistaken_queue_is_refused_with_its_typing(start, changes, advice):
    admin = start({"it": IT})
    refused = form_at(admin, NEW).send(**LEGAL | changes, topics="contracts")
    assert (refused.status, advice in refused.fault) == (400, True)
    assert refused.values["topics"] == ["contracts"]
    assert list(in_force(admin).tickets.queues) == ["it"]


def test_a_queue_of_the_file_takes_additions_and_cannot_be_removed(start):
    admin = start(tickets={"queues": {"it/ops": IT}})
    page = form_at(admin, "/staff").page.find("a", string="it/ops")["href"]
    form_at(admin, page).save(topics="VPN", new_staff="UNEW", staff_channel="slack:CSPARE")
    queue = in_force(admin).tickets.queues["it/ops"]
    assert (queue.topics, queue.staff, queue.staff_channel) == (("VPN",), {"UIT"}, "CIT")
    assert "only there" in form_at(admin, page).send("/remove").fault


def test_typing_outlives_the_removal_of_its_queue(start):
    admin = start({"it": IT})
    mine = form_at(admin, IT_PAGE)
    form_at(admin, IT_PAGE).save("/remove")
    warned = mine.send(topics="VPN")
    assert warned.status == 409
    warned.save()
    queue = in_force(admin).tickets.queues["it"]
    assert (queue.topics, queue.staff, queue.channels) == (("VPN",), {"UIT"}, {"CHELP"})


@pytest.mark.both_databases
def test_a_removed_queues_tickets_go_only_where_the_admin_sends_them(start):
    admin = start({"it": IT, "hr": HR})
    ticket, form = open_ticket(admin), form_at(admin, IT_PAGE)
    for heir in ("", "hr", "it"):
        assert "takes over its tickets" in form.send("/remove", move_to=heir).fault
    assert admin.app.desk.find(ticket.id).queue == "it"
    form.save("/remove", move_to="default")
    assert admin.app.desk.find(ticket.id).queue is None


@pytest.mark.both_databases
def test_unsent_notices_follow_a_queue_to_another_platform(start):
    admin = start({"it": IT})
    open_ticket(admin)
    form_at(admin, IT_PAGE).save(staff_channel="discord:603", staff=[], new_staff="801")
    with admin.app.database.read() as session:
        assert session.scalars(select(OutboxMessage.destination)).all() == ["discord"] * 2


def test_a_confidential_queue_lasts_until_its_tickets_are_resolved(start):
    admin = start({"hr": HR}).sign_in("admin", queues=["hr"])
    ticket, form = open_ticket(admin, topic="health"), form_at(admin, HR_PAGE)
    assert "must stay confidential" in form.send(confidential=[]).fault
    assert "cannot be removed" in form.send("/remove").fault
    admin.app.desk.resolve(ticket.id, Asker(is_staff=True))
    form.save("/remove")
    kept = admin.app.desk.find(ticket.id)
    assert (kept.queue, kept.confidential) == ("hr", True)
    # Its name would give its tickets to the staff of a new queue.
    other = admin.sign_in("admin")
    assert form_at(other, NEW).send(**LEGAL | {"name": "hr"}).status == 403


def test_an_admin_without_it_by_name_sets_up_a_confidential_queue_and_no_more(start):
    admin = start()
    form_at(admin, NEW).save(**LEGAL | {"name": "hr"}, confidential="yes")
    form = form_at(admin, HR_PAGE)
    open_ticket(admin, topic="health")

    assert form_at(admin, HR_PAGE).element is None
    assert form.send(staff_channel="slack:CHR").status == form.send("/remove").status == 403
    rival = LEGAL | {"staff_channel": "slack:CHR", "confidential": "yes"}
    for taking in ({"confidential_topics": ["health"]}, {"name": "a"}, {"channels": ["CHELP"]}):
        assert "take confidential tickets" in form_at(admin, NEW).send(**rival | taking).fault


def test_a_limited_admin_sees_only_their_queues(start):
    admin = start({"it": IT, "hr": HR}, slack={"staff": ["USAM"], "staff_channel": "CSTAFF"})
    admin.sign_in("admin", queues=["it"])
    assert texts(admin.get("/staff"), ".title") == ["it"]
    assert admin.get(HR_PAGE).status_code == admin.submit(f"{HR_PAGE}/remove").status_code == 404
    assert admin.submit(SLACK, new_staff="UME").status_code == 403
    form = form_at(admin, IT_PAGE)
    assert not {"#hr", "#staff"} & set(form.text().split())
    assert form_at(admin, NEW).send(**LEGAL).status == 403
    form.save(new_staff="UNEW", staff_channel="slack:CSPARE")


@pytest.mark.parametrize(
    "changes", [{"channels": ["CHELP", "CGENERAL"]}, {"channels": []}, {"topics": "refunds"}]
)
def test_routing_needs_the_queue_on_the_other_side(start, changes):
    admin = start({"it": IT}).sign_in("admin", queues=["it"])
    assert form_at(admin, IT_PAGE).send(**changes).status == 403
    form_at(admin.sign_in("admin", queues=["it", "default"]), IT_PAGE).save(**changes)


@pytest.mark.parametrize("changes", [{"new_staff": "UME"}, {"staff_channel": "slack:CSPARE"}])
@pytest.mark.parametrize("beyond", ["a ticket", "a channel", "a topic"])
def test_nobody_is_given_tickets_from_beyond_the_admins_audiences(start, changes, beyond):
    admin = start({"it": IT | {"topics": ["VPN"] * (beyond == "a topic")}})
    if beyond == "a ticket":
        open_ticket(admin, audiences=["pay"])
    else:
        channel = "CHELP" if beyond == "a channel" else "CGENERAL"
        store(admin.app, f"slack.channels.{channel}", audiences=["pay"])
    form = form_at(admin.sign_in("admin", audiences=["public", "internal"]), IT_PAGE)
    assert form.send(**changes).status == 403
    form.save(team="IT")
    assert in_force(admin).tickets.queues["it"].channels == {"CHELP"}


def test_a_channel_beyond_the_admin_can_be_neither_routed_nor_posted_to(start):
    admin = start({"it": IT})
    store(admin.app, "slack.channels.CGENERAL", audiences=["pay"])
    form = form_at(admin.sign_in("admin", audiences=["public", "internal"]), IT_PAGE)
    for changes in ({"channels": ["CHELP", "CGENERAL"]}, {"staff_channel": "slack:CGENERAL"}):
        assert "no longer on offer" in form.send(**changes).fault


def test_a_clash_with_the_file_is_shown_and_blocks_no_other_change(start):
    admin = start({"hr": HR, "it": IT}, slack={"staff_channel": "CHR"})
    assert "needs a channel of its own" in form_at(admin, "/staff").text(".caution")
    form_at(admin, IT_PAGE).save(team="IT")
    assert form_at(admin, HR_PAGE).save(staff_channel="slack:CSPARE").text(".caution") == ""
