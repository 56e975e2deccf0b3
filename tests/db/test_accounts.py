from datetime import timedelta

import pytest

from db.accounts import issue_code, linked_email, redeem_code, unlink

pytestmark = pytest.mark.both_databases

DAY = timedelta(days=1)


def test_a_code_links_one_account_once_however_it_is_typed(database):
    with database.write() as session:
        code = issue_code(session, "Maya@Example.com", DAY)
        assert redeem_code(session, "discord", "1", f" {code.lower().replace('-', ' ')}")
        assert redeem_code(session, "discord", "2", code) is None
        assert linked_email(session, "discord", "1") == "maya@example.com"
        assert linked_email(session, "discord", "2") is None
        assert unlink(session, "maya@example.com") == 1
        assert linked_email(session, "discord", "1") is None


def test_replaced_and_expired_codes_link_nothing(database):
    with database.write() as session:
        replaced = issue_code(session, "maya@example.com", DAY)
        expired = issue_code(session, "maya@example.com", -DAY)
        assert redeem_code(session, "discord", "1", replaced) is None
        assert redeem_code(session, "discord", "1", expired) is None
