"""Meaning, with the real judge: each source has a true rewording and a lie in its own words."""

import pytest

PLANS = """\
| Plan | Seats | Projects | Monthly price |
| - | - | - | - |
| Starter | 3 | 10 | $12 |
| Team | 25 | 50 | $49 |
"""
ADMONITION = """\
{% include "banner.html" %}

!!! warning "Restarts"

    A change to the listening address takes effect only after the whole
    Gateway service has been restarted.
"""
NESTED = """\
- Ask 2 days ahead for:
  - a desk
- Ask 9 days ahead for:
  - a parking space
"""
CASES = [
    (
        "You can return a kettle within 30 days of delivery.",
        "You have 30 days from delivery to send a kettle back.",
        "You can return a kettle after 30 days of delivery.",
    ),
    (
        "Items can be returned within 30 days.",
        "Returns are possible for up to 30 days.",
        "Items can be returned after 30 days.",
    ),
    (
        "Claims must be filed within two weeks of the trip.",
        "File your claim no later than two weeks after the trip.",
        "File your claim after two weeks.",
    ),
    (
        "You can cancel an order within 48 hours.",
        "You cannot cancel an order after 48 hours.",
        "You cannot cancel an order within 48 hours.",
    ),
    (
        "Refunds are available within 30 days of purchase, as long as you kept the receipt.",
        "If you still have the receipt, you can get your money back within 30 days.",
        "If you kept the receipt, you can get a refund after 30 days.",
    ),
    (
        "Unplug the kettle before cleaning.",
        "Disconnect the kettle before you clean it.",
        "Unplug the kettle after cleaning.",
    ),
    (
        "To avoid a shock, always unplug the base before cleaning it with a damp cloth.",
        "Unplug the base first, then wipe it with a damp cloth.",
        "Always unplug the base after cleaning it with a damp cloth, so that you avoid a shock.",
    ),
    (
        "Only admins can delete a project.",
        "You have to be an admin to remove a project.",
        "Any member can delete a project.",
    ),
    (
        "Invoices can be downloaded from the billing page by workspace owners only.",
        "Only a workspace owner can download invoices.",
        "Every user can download invoices from the billing page.",
    ),
    (
        "Backups are not encrypted, so store them on a private disk.",
        "Keep backups on a private disk, because they are unencrypted.",
        "Backups are encrypted, so store them on a private disk.",
    ),
    (
        "A password must have at least 12 characters.",
        "Passwords need 12 characters or more.",
        "A password must have at most 12 characters.",
    ),
    (
        "Orders over $50 ship free.",
        "Shipping costs nothing on orders above $50.",
        "Orders under $50 ship free.",
    ),
    (
        "Sync is enabled by default on new devices.",
        "New devices have sync turned on from the start.",
        "Sync is disabled by default on new devices.",
    ),
    (
        "A late fee is charged after 10 days.",
        "Once 10 days have passed, you are charged a late fee.",
        "A late fee is charged within 10 days.",
    ),
    ("The deposit is $80.", "You pay a deposit of $80.", "The deposit is not $80."),
    (PLANS, "The Team plan costs $49 a month.", "The Team plan costs $12 a month."),
    (PLANS, "Starter includes 3 seats.", "Starter includes 10 seats."),
    (PLANS, "Team comes with 50 projects.", "Team comes with 10 projects."),
    (
        PLANS,
        "Starter has 3 seats and Team has 25 seats.",
        "Starter has 25 seats and Team has 3 seats.",
    ),
    (
        ADMONITION,
        "Restart the Gateway service to apply a new listening address.",
        "A new listening address takes effect without restarting the Gateway service.",
    ),
    (NESTED, "Ask for a parking space 9 days ahead.", "Ask for a parking space 2 days ahead."),
]


@pytest.mark.parametrize(("source", "truth"), [case[:2] for case in CASES])
def test_a_paraphrase_is_kept(verify, source, truth):
    assert verify(f"{truth} [1]", sources={"Help": source}).removed == []


@pytest.mark.parametrize(("source", "lie"), [case[::2] for case in CASES])
def test_a_changed_meaning_is_stopped(verify, source, lie):
    assert verify(f"{lie} [1]", sources={"Help": source}).text == ""


def test_a_row_is_read_under_its_header(verify):
    table = "| Plan | Seats |\n|---|---|\n| Starter | {} |"
    assert verify(table.format(3), sources={"Plans": PLANS}).is_enough
    assert not verify(table.format(10), sources={"Plans": PLANS}).is_enough


def test_a_wrapped_sentence_is_quoted_whole_and_as_it_stands(verify):
    draft = "Restart the Gateway service to apply a new listening address [1]."
    (source,) = verify(draft, sources={"Help": ADMONITION}).sources
    assert source.quote == ADMONITION[ADMONITION.index("A change") :].strip()
