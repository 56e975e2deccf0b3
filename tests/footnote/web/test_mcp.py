"""POST /mcp over a loopback socket, through the official client and as plain JSON-RPC."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_PROTOCOL_VERSION
from sqlalchemy import select

from db.common.errors import FootnoteError
from db.conversations import Exchange
from footnote.web import question_queue
from footnote.web.api.incoming import LARGEST_BODY
from tests.bots.harness import Process
from tests.footnote.web.test_ask import LEAVE, SITE, STAFF, TOKENS

LIFESPAN = "What is the Glow lamp's lifespan?"
HANDBOOK = "staff-handbook.md"
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@asynccontextmanager
async def connected(url, token, mode="auto"):
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


class Served:
    """A running site, and the requests that curl would send to it."""

    def __init__(self, app, visitor):
        self.app, self.visitor = app, visitor
        self.url = str(visitor.base_url.join("/mcp"))

    def post(self, message=LIST, token=SITE, headers=(), path="/mcp"):
        body = {"content" if isinstance(message, bytes) else "json": message}
        headers = {"Authorization": f"Bearer {token}", **dict(headers)}
        return self.visitor.post(path, headers=headers, **body)

    def request(self, method, params, **how):
        return self.post(LIST | {"method": method, "params": params}, **how).json()

    def call(self, name, token=SITE, **arguments):
        params = {"name": name, "arguments": arguments}
        return self.request("tools/call", params, token=token)["result"]

    def sections(self, query, token=SITE):
        return self.call("search", token, query=query)["structuredContent"]["sections"]

    def refusal(self, name, **arguments):
        result = self.call(name, **arguments)
        assert result["isError"]
        return result["content"][0]["text"]

    def exchanges(self):
        columns = select(Exchange.platform, Exchange.channel, Exchange.counted)
        with self.app.database.read() as session:
            return session.execute(columns).all()


@pytest.fixture
def serve(visit, demo_home, make_app, caplog):
    def start(web=(), **tables):
        app = make_app(web={"tokens": TOKENS, **dict(web)}, **tables)
        return Served(app, visit(app))

    yield start
    assert not [each for each in caplog.get_records("call") if each.exc_info]


@pytest.mark.parametrize(
    ("mode", "version"),
    [("auto", LATEST_PROTOCOL_VERSION), ("legacy", HANDSHAKE_PROTOCOL_VERSIONS[-1])],
)
async def test_the_official_client_lists_searches_and_asks(serve, mode, version):
    async with connected(serve().url, STAFF, mode) as client:
        assert client.protocol_version == version
        assert set(client.server_capabilities.model_dump(exclude_none=True)) <= {
            *("tools", "experimental")
        }
        tools = {each.name: each for each in (await client.list_tools()).tools}
        # The client checks each result against its tool's output schema.
        found = await client.call_tool("search", {"query": LEAVE})
        asked = await client.call_tool("ask", {"question": LEAVE})
        declined = await client.call_tool("ask", {"question": "Does the lamp come in purple?"})
        with pytest.raises(MCPError, match="search and ask"):
            await client.call_tool("delete", {})

    assert {
        name: (each.input_schema["required"], each.annotations.read_only_hint)
        for name, each in tools.items()
    } == {"search": (["query"], True), "ask": (["question"], False)}
    first = found.structured_content["sections"][0]
    heading = "Staff handbook > Paid time off"
    assert (first["document"], first["section"], first["url"]) == (HANDBOOK, heading, None)
    assert "26 days" in first["text"]
    assert found.content[0].text.startswith(f"[1] {heading} · {HANDBOOK}\n{first['text']}\n\n[2] ")
    assert "26 days" in asked.structured_content["text"]
    assert asked.content[0].text == (
        f"{asked.structured_content['text']}\n\n[1] {heading} · {HANDBOOK}"
    )
    assert (declined.structured_content["outcome"], declined.is_error) == ("declined", False)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_shows_why_a_token_is_refused(serve, mode):
    with pytest.RaisesGroup(pytest.RaisesExc(MCPError, match="web.tokens"), flatten_subgroups=True):
        async with connected(serve().url, "wrong", mode):
            pass


def test_plain_posts_work_with_and_without_a_handshake(serve):
    served = serve()
    as_curl = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "*/*"}
    assert len(served.post(headers=as_curl).json()["result"]["tools"]) == 2
    assert served.sections(LIFESPAN)

    for version in HANDSHAKE_PROTOCOL_VERSIONS:
        hello = {"capabilities": {}, "clientInfo": {"name": "curl", "version": "8"}}
        params = {"protocolVersion": version, **hello}
        opened = served.post(LIST | {"method": "initialize", "params": params})
        assert opened.json()["result"]["protocolVersion"] == version
        assert "Mcp-Session-Id" not in opened.headers
        headers = {"MCP-Protocol-Version": version}
        ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
        assert served.post(ready, headers=headers).status_code == 202
        assert len(served.post(headers=headers).json()["result"]["tools"]) == 2
        params = {"name": "ask", "arguments": {"question": LIFESPAN}}
        result = served.request("tools/call", params, headers=headers)["result"]
        assert "50,000" in result["content"][0]["text"]


async def test_a_subscription_is_refused_and_not_held_open(serve):
    async with connected(serve().url, SITE) as client:
        with pytest.raises(MCPError, match="not found"):
            async with client.listen(tools_list_changed=True):
                pass


def test_ask_replies_and_is_counted_like_the_api_and_search_is_not_stored(serve):
    served = serve()
    over_mcp = served.call("ask", question=LIFESPAN)["structuredContent"]
    over_api = served.post({"question": LIFESPAN}, path="/api/ask").json()
    assert over_mcp | {"ms": 0} == over_api | {"ms": 0}
    served.sections(LIFESPAN)
    assert served.exchanges() == [("api", "site", True)] * 2


def test_only_a_plugin_makes_ask_destructive(serve):
    def is_destructive(**tables):
        tools = serve(**tables).post().json()["result"]["tools"]
        return tools[1]["annotations"]["destructiveHint"]

    assert not is_destructive()
    assert is_destructive(tools={"plugins": [{"tool": "shop:refund"}]})


async def test_concurrent_callers_each_keep_their_own_audiences(serve):
    url = serve().url

    async def reads_the_handbook(token, mode):
        async with connected(url, token, mode) as client:
            results = await asyncio.gather(
                client.call_tool("search", {"query": LEAVE, "audiences": ["internal"]}),
                client.call_tool("ask", {"question": LEAVE}),
            )
        assert not any(each.is_error for each in results)
        return [HANDBOOK in each.model_dump_json() for each in results]

    callers = [(token, mode) for mode in ("auto", "legacy") for token in (SITE, STAFF)] * 3
    seen = await asyncio.gather(*(reads_the_handbook(*each) for each in callers))
    assert seen == [[token == STAFF] * 2 for token, _ in callers]


def test_search_finds_a_curated_answer_for_its_audience_only(serve):
    served, question = serve(), "Is there a bicycle shed?"
    served.app.curated_answers.write(question, "Yes, behind gate 4.", "Dana", audience="internal")
    assert served.sections(question, STAFF)[0]["text"] == "Yes, behind gate 4."
    assert "gate 4" not in str(served.sections(question))


def test_search_withholds_private_topics_and_details(serve, tmp_path):
    served = serve(voice={"private_topics": ["salary"], "private_details": ["email"]})
    (folder := tmp_path / "jobs").mkdir()
    (folder / "apprentices.md").write_text(
        "# Apprentices\n\nApprentices start in September. The salary is $31,000. "
        "Write to ida&#64;example.com to apply.\n"
    )
    served.app.library.ingest(str(folder), "public")

    result = served.call("search", query="When do apprentices start?")
    text = result["structuredContent"]["sections"][0]["text"]
    assert text == "Apprentices start in September. Write to [withheld] to apply."
    assert "31,000" not in str(result)
    refused = served.call("search", query="apprentice salary")["structuredContent"]
    assert (refused["sections"], "private" in refused["note"]) == ([], True)


def test_a_token_with_nothing_to_read_is_told_so(serve):
    served = serve(web={"tokens": {"hr": {"token": SITE, "audiences": ["hr"]}}})
    result = served.call("search", query=LIFESPAN)
    assert result["structuredContent"]["sections"] == []
    assert result["content"][0]["text"] == "No section was found."


@pytest.mark.parametrize("limit", ["questions_per_channel", "questions_per_person"])
def test_both_tools_and_the_api_share_a_tokens_limit(serve, limit):
    served = serve(limits={limit: 3})
    served.post()
    served.refusal("search", query=" ")
    assert served.post({"question": "Hi"}, path="/api/ask").status_code == 200
    assert served.sections(LIFESPAN)
    assert not served.call("ask", question="Hi")["isError"]

    assert f"limits.{limit}" in served.refusal("search", query=LIFESPAN)
    assert "Try again in 60 minutes" in served.refusal("ask", question="Hi")
    assert served.post({"question": "Hi"}, path="/api/ask").status_code == 429
    assert served.sections(LIFESPAN, STAFF)


def test_search_calls_no_model_and_ask_spends_the_shared_budget(model, serve):
    model.will("The lamp lasts 50,000 hours [1].")
    served = serve(limits={"daily_model_calls": 1})
    assert served.sections(LIFESPAN) and not model.requests
    replies = [served.call("ask", question=LIFESPAN)["structuredContent"] for _ in range(2)]
    replies.append(served.post({"question": LIFESPAN}, path="/api/ask").json())
    assert [each["model_calls"] for each in replies] == [1, 0, 0]
    assert len(model.requests) == 1


def test_bad_arguments_are_named_and_not_stored(serve, monkeypatch):
    served = serve()
    for tool, field, longest in [("search", "query", 4000), ("ask", "question", 1_000_000)]:
        for arguments, cause in [
            ({}, "required"),
            ({field: ""}, "empty"),
            ({field: " \n\0"}, "empty"),
            ({field: ["a"]}, "string"),
            ({field: "a" * (longest + 1)}, f"at most {longest}"),
        ]:
            message = served.refusal(tool, **arguments)
            assert message.startswith(f"Bad {field}: ") and cause in message
    monkeypatch.setattr(question_queue, "MOST_WAITING", 0)
    assert "waiting" in served.refusal("search", query=LIFESPAN)
    assert served.exchanges() == []


def test_bad_requests_get_a_status_and_a_message(serve):
    served = serve()
    post, visitor = served.post, served.visitor.log_in()
    bearer = {"Authorization": f"Bearer {SITE}"}
    for response, status, word in [
        (visitor.post("/mcp", json=LIST), 401, "Bearer"),
        (post(token="wrong"), 401, "Bearer"),
        (post(token=next(iter(visitor.cookies.values()))), 401, "Bearer"),
        (visitor.get("/mcp", headers=bearer), 405, "POST"),
        (visitor.delete("/mcp", headers=bearer), 405, "POST"),
        (post(b""), 400, "Parse error"),
        (post(b"\xff{"), 400, "Parse error"),
        (post(b"[" * 100_000), 400, "Parse error"),
        (post([LIST]), 400, "single"),
        (post(b" " * (LARGEST_BODY + 1)), 413, "too large"),
        (post(LIST | {"method": "prompts/list"}), 200, "not found"),
        (post(LIST | {"method": "tools/call"}), 200, "Invalid"),
        (post(headers={"MCP-Protocol-Version": "1999-01-01"}), 400, "_meta"),
    ]:
        message = response.json()["error"]["message"]
        assert (response.status_code, word in message) == (status, True), message
    assert post(token="wrong").headers["WWW-Authenticate"] == "Bearer"
    assert visitor.get("/mcp").headers["Allow"] == "POST"


def test_any_host_is_served_but_no_foreign_origin(serve):
    served = serve(web={"url": "https://Help.example.com/"})
    for headers, status in [
        ({"Host": "help.example.com"}, 200),
        ({"Host": "footnote:8420", "Origin": "https://help.example.com"}, 200),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://help.example.com"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
    ]:
        assert served.post(headers=headers).status_code == status, headers


@pytest.mark.parametrize(
    ("table", "tool", "field"), [("sections", "search", "query"), ("exchanges", "ask", "question")]
)
def test_a_failing_database_tells_no_details(serve, home, table, tool, field):
    served = serve()
    with closing(sqlite3.connect(home / "footnote.db")) as database:
        database.execute(f"ALTER TABLE {table} RENAME TO gone")
    assert served.refusal(tool, **{field: LIFESPAN}) == "The database failed. Try again shortly."


def test_a_failing_index_is_an_error_whose_cause_is_only_logged(serve, monkeypatch, caplog):
    def unreachable(*_):
        raise FootnoteError("Cannot reach the index at index.example.")

    served = serve()
    monkeypatch.setattr(served.app.knowledge.searcher, "scores", unreachable)
    assert "index.example" not in served.refusal("search", query=LIFESPAN)
    assert "index.example" in caplog.text
    assert "index.example" not in served.refusal("ask", question=LIFESPAN)


def test_the_sdk_is_not_imported_at_start_up():
    code = "import sys, footnote.serve, footnote.web.standalone; sys.exit('mcp' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("command", ["dashboard", "serve"])
async def test_both_commands_serve_it_on_their_port(demo_home, command):
    environment = {"FOOTNOTE_WEB__TOKENS__SITE__TOKEN": SITE}
    process = await Process(demo_home, environment, ("-m", "footnote", command)).start()
    try:
        async with connected(f"http://127.0.0.1:{process.port}/mcp", SITE) as client:
            results = await asyncio.gather(
                client.call_tool("search", {"query": LIFESPAN}),
                client.call_tool("ask", {"question": LIFESPAN}),
            )
        assert all("50,000" in each.content[0].text for each in results)
        process.child.terminate()
        assert await process.child.wait() == 0
        assert "Traceback" not in process.log()
    finally:
        await process.kill()
