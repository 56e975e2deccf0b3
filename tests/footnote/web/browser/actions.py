"""What a person does in the browser."""

from sqlalchemy import delete

from db.dashboard.logins import Login


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    page.wait_for_load_state()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()


def log_in(page, name="Dana"):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password").fill(page.visitor.PASSWORD)
    press(page, "Log in")


def end_logins(app):
    with app.database.write() as session:
        session.execute(delete(Login))


def chat(page, text):
    page.get_by_label("Question").fill(text)
    press(page, "Ask")
    return page.locator(".bubble.bot").last


def stored(page):
    return page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])")
