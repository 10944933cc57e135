"""A browser tab on the chat page, driven only by what the contract names."""

from uuid import uuid4

from playwright.sync_api import expect

from tests.support.history import chat
from tests.support.waiting import PATIENCE, until

expect.set_options(timeout=PATIENCE * 1000)

_SET_HIDDEN = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""
_SNAPSHOT = """article => {
    const copy = article.cloneNode(true);
    copy.querySelector(".status")?.remove();
    return copy.outerHTML.replace(/>\\s+(?=<(p class="note"|footer|\\/article))/g, ">");
}"""


class Tab:
    def __init__(self, page):
        self.page = page
        self.box = page.locator("textarea[name=content]")
        self.answers = page.locator("article[data-role=assistant]")
        self.answer = self.answers.last
        self.questions = page.locator("article[data-role=user] [data-part=text]")
        self.text = self.answer.locator("[data-part=text]")
        self.model = page.locator("#models select")
        self.editor = page.get_by_label("Your question")
        self.error = page.locator("#error")
        self.scroller = page.locator("[data-scroller]")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def switch_on(self, name):
        self.page.get_by_text("Tools", exact=True).click()
        self.page.get_by_role("switch", name=name).check()

    def send(self, text):
        self.page.wait_for_load_state()  # until the script runs, Enter makes a line
        before = self.answers.count()
        self.box.fill(text)
        self.box.press("Enter")
        expect(self.answers).to_have_count(before + 1)

    def double_click(self, control, *, between):
        """As a slow hand does it: the page has changed before the second click."""
        control.hover()
        for count in (1, 2):
            self.page.mouse.down(click_count=count)
            self.page.mouse.up(click_count=count)
            between()

    def shows(self, text):
        expect(self.text).to_have_text(text)

    def ends(self, status, reason=None):
        expect(self.answer).to_have_attribute("data-status", status)
        assert self.answer.get_attribute("data-reason") == reason

    @property
    def cursor(self):
        return int(self.answer.get_attribute("data-cursor"))

    def reaches(self, cursor):
        self.until(lambda: self.cursor >= cursor)

    def until(self, condition):
        """Playwright delivers its events only during a call, so keep calling."""
        return until(lambda: self.page.wait_for_timeout(0) or condition())

    def refreshed(self):
        """Wait until the page has taken in a fresh copy, as when a chat is added."""
        title = f"Elsewhere {uuid4().hex[:6]}"
        chat(title, "Hello")
        self.set_hidden(False)
        expect(self.page.locator("#chats")).to_contain_text(title)

    def set_hidden(self, hidden):
        """A headless browser never hides a page by itself."""
        self.page.evaluate(_SET_HIDDEN, hidden)

    def snapshot(self):
        """The last answer's markup, without the note on how the wait is going."""
        return self.answer.evaluate(_SNAPSHOT)

    def settle(self):
        """Wait until scroll events and resize observers have run."""
        for _ in range(2):
            self.page.evaluate("new Promise(requestAnimationFrame)")
