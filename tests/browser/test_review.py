"""From a user's report to its resolution."""

import pytest
from playwright.sync_api import expect

from chatapp.chat.models import Case, Message
from chatapp.spending.models import Allowance
from streaming.reasons import Reason
from tests.support.history import chat
from tests.support.staff import reviewer_cookies
from tests.support.tab import Tab


@pytest.fixture
def rita(server, context):
    """A reviewer's tab. Another host name keeps her cookies apart from Alice's."""
    url = server.url.replace("127.0.0.1", "localhost")
    cookies = reviewer_cookies().items()
    context.add_cookies([{"name": n, "value": v, "url": url} for n, v in cookies])
    tab = Tab(context.new_page())
    tab.page.goto(url)
    tab.page.get_by_text("rita").click()
    tab.link("Review").click()
    return tab


def test_a_report_is_reviewed_and_resolved(tab, rita, model):
    tab.send("What is 2 + 2?")
    model.next_call().say("It is **5**.").finish()
    tab.ends("complete")
    tab.box.fill("My draft")
    tab.button("Bad answer").click()
    expect(tab.button("Bad answer")).to_have_attribute("aria-pressed", "true")
    expect(tab.button("Bad answer")).to_be_focused()
    tab.button("More actions").click()
    tab.link("Report").click()
    tab.page.get_by_label("What is wrong with it?").fill("It is <b>4</b>.")
    tab.button("Report").click()
    expect(tab.link("Reported")).to_be_visible()
    expect(tab.box).to_have_value("My draft")

    rita.page.reload()
    expect(rita.page.locator("#cases")).to_contain_text("It is <b>4</b>.")
    rita.link(Message.objects.latest("id").reference).click()
    rita.shows("It is 5.")
    expect(rita.page.locator(".source").last).to_have_text("It is **5**.")
    expect(rita.page.locator(".panel")).to_contain_text("Bad answer")
    rita.page.get_by_label("Note for other reviewers").fill("Told the provider.")
    rita.button("Resolve").click()
    expect(rita.page.locator("#state")).to_have_text("Resolved")
    expect(rita.page.locator(".notes")).to_contain_text("Told the provider.")
    tab.link("Reported").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("Its state: Resolved.")

    for _ in range(2):
        chat("Hi", "Cut", reason=Reason.LENGTH)
    rita.link("Queue").click()
    rita.page.get_by_label("Select all on this page").check()
    rita.button("Dismiss").click()
    expect(rita.page.get_by_text("No report or incomplete answer")).to_be_visible()
    assert Case.objects.filter(state="dismissed").count() == 2


def test_a_reviewer_watches_an_answer_and_stops_it(tab, rita, model):
    Allowance.objects.update(messages_per_minute=1)
    tab.send("Hi")
    call = model.next_call().say("One")
    rita.link("Running answers").click()
    rita.link("Watch").click()
    rita.shows("One")
    call.say(" **two**")
    rita.shows("One two")
    rita.button("Stop").click()
    tab.ends("stopped", "admin_cancel")
    reference = Message.objects.latest("id").reference
    expect(tab.answer.get_by_text(reference)).to_be_visible()

    tab.box.fill("Again")
    tab.box.press("Enter")
    expect(tab.error).to_contain_text("(messages per minute: 1). It lifts in")
    expect(tab.box).to_have_value("Again")


def test_a_rating_outlasts_a_copy_of_the_page_from_before_it(open_chat):
    tab, held = open_chat(chat("Hi", "Hello")), []
    tab.page.route(
        "**/chats/**", lambda route: held.append((route, route.fetch())), times=1
    )
    chat("Elsewhere", "Hello")
    tab.set_hidden(False)
    route, stale = tab.until(lambda: held)[0]
    tab.button("Bad answer").click()
    expect(tab.button("Bad answer")).to_have_attribute("aria-pressed", "true")
    route.fulfill(response=stale)
    expect(tab.page.locator("#chats")).to_contain_text("Elsewhere")
    expect(tab.button("Bad answer")).to_have_attribute("aria-pressed", "true")
