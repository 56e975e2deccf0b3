import httpx
import pytest

from tests.bots.harness import Process


@pytest.mark.parametrize("command", ["dashboard", "serve"])
async def test_both_commands_serve_it_behind_a_password_that_they_point_to(home, command):
    process = await Process(home, {}, ("-m", "footnote", command)).start()
    try:
        async with httpx.AsyncClient(trust_env=False, follow_redirects=True) as client:
            page = await client.get(f"http://127.0.0.1:{process.port}/gaps")
        assert (page.status_code, page.url.path) == (200, "/login")
        assert str(home / "dashboard-password") in process.log()
        process.child.terminate()
        assert await process.child.wait() == 0
    finally:
        await process.kill()
