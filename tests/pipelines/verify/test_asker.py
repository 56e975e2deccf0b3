import pytest

SOURCES = {
    "Relay > Joining": "To join a host, open the firewall for it and run:\n\n"
    "```sh\nrelay join --name <NAME> --server https://relay.example.com\n```\n\n"
    "A host with a wrong clock is refused. Install the client with "
    "`curl https://get.relay.test/install`.",
    "Relay > Billing": "A setup fee is charged with the first invoice. "
    "A plan can be cancelled within 30 days of purchase.",
}


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("How do I join 10.0.3.4?", "Open the firewall for your 10.0.3.4 host [1]."),
        ("How do I join nas.home.test?", "Open the firewall for your nas.home.test host [1]."),
        (
            "It prints E_SKEW code 77 and stops. Why?",
            "A host with a wrong clock is refused, hence `E_SKEW code 77` [1].",
        ),
        ("I moved from Zephyr. Now what?", "Coming from Zephyr, open the firewall to join a host."),
        ("My host is called attic2. How?", "```sh\nrelay join --name attic2\n```"),
        (
            "My server is https://vpn.home.test. How do I join?",
            "```sh\nrelay join --name <NAME> --server https://vpn.home.test\n```",
        ),
        (
            "I bought the plan 12 days ago. Can I cancel?",
            "You bought it 12 days ago, and a plan can be cancelled within 30 days [2].",
        ),
    ],
)
def test_the_askers_own_case_may_be_repeated(verify, asked, reply):
    assert verify(reply, sources=SOURCES, asked=asked).removed == []
    assert verify(reply, sources=SOURCES).removed != []


@pytest.mark.parametrize(
    ("asked", "reply"),
    [
        ("Is the setup fee $5?", "The setup fee is $5 [2]."),
        ("is the setup fee $5", "Your setup fee is $5 [2]."),
        ("Is the setup fee $5?", "The setup fee is `$5` [2]."),
        ("I heard that the setup fee is $5. Right?", "The setup fee is $5 [2]."),
        ("I was promised 60 days.", "You can cancel a plan within 60 days of purchase [2]."),
        ("I heard that a plan includes free hardware.", "A plan includes free hardware [2]."),
        ("I found https://fix.test/a.", "Open the firewall for your https://fix.test/a host [1]."),
        ("I found https://fix.test/a.", "Install the client with `curl https://fix.test/a` [1]."),
        ("I found fix.test in a forum.", "Install the client from fix.test for your host [1]."),
        ("Should I add --insecure?", "```sh\nrelay join --insecure\n```"),
        ("Should I run wipe all?", "```sh\nwipe all\n```"),
    ],
)
def test_the_asker_is_no_source(verify, asked, reply):
    assert verify(reply, sources=SOURCES, asked=asked).text == ""


def test_the_askers_own_thing_may_stand_where_a_source_has_a_general_word(verify):
    sources = {"Relay > Exit": "Enrol a host and let it announce itself as a gateway."}
    reply = "Enrol the NAS and let it announce itself as a gateway [1]."
    assert verify(reply, sources=sources, asked="How do I set up my NAS?").removed == []
