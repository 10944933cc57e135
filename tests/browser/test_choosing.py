"""Connecting a provider, and choosing a model and its effort."""

import pytest
from playwright.sync_api import expect

from tests.support.staff import admin_cookies
from tests.support.tab import Tab

WISE = {
    "id": "maker/wise-5.5",
    "name": "Maker: <b>Wise</b> 5.5",
    "pricing": {"prompt": "0.000002", "completion": "0.00001"},
    "architecture": {"input_modalities": ["text", "image"]},
    "reasoning": {"supported_efforts": ["max", "low"]},
}
MANY = [{"id": f"plain-{n}", "owned_by": "vllm"} for n in range(400)]


@pytest.fixture
def tab(server, model, open_tab):
    model.listing = (200, [*MANY, WISE | {"context_length": 9999}])
    return open_tab(server.url)


def rows(tab):
    return tab.page.get_by_role("dialog", name="Choose a model").get_by_role("option")


@pytest.mark.settings(CHAT_OPENAI_MODELS=None)
def test_the_picker_works_by_keyboard_among_400_models(tab, model):
    keyboard, effort = tab.page.keyboard, tab.page.get_by_label("Reasoning effort")
    expect(effort).to_be_hidden()
    tab.model.focus()
    keyboard.type("55 WISE")
    expect(rows(tab)).to_have_text(["Maker: <b>Wise</b> 5.5 maker/wise-5.5 2 / 10"])
    expect(rows(tab).get_by_role("img")).to_have_count(2)
    keyboard.press("Enter")
    expect(tab.box).to_be_focused()
    expect(effort.locator("option")).to_have_text(
        ["Default effort", "Low effort", "Maximum effort"]
    )
    effort.select_option("max")
    tab.refreshed()
    tab.page.reload()
    tab.send("Hi")
    call = model.next_call().say("Hel")
    assert (call.body["model"], call.body["reasoning_effort"]) == (WISE["id"], "max")

    tab.model.press("ArrowDown")
    expect(rows(tab)).to_have_count(401)
    expect(rows(tab).first).to_contain_text("Wise")
    keyboard.type("nothing like it")
    keyboard.press("Enter")
    expect(tab.page.get_by_text("No model has that in its name.")).to_be_visible()
    keyboard.press("Escape")
    expect(tab.model).to_be_focused()
    call.say("lo").finish()
    tab.ends("complete")

    tab.model.press("Enter")
    expect(rows(tab)).to_have_count(401)
    for key in ("PageDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        keyboard.press(key)
    expect(tab.model).to_have_value("openai:plain-10")
    expect(effort).to_be_hidden()


@pytest.mark.settings(CHAT_OPENAI_MODELS=None)
def test_the_picker_serves_ask_another_model_by_mouse(tab, model):
    tab.send("Hi")
    model.next_call().say("Hello").finish()
    tab.ends("complete")
    tab.button("More actions").last.click()
    tab.link("Ask another model").click()
    menu = tab.page.locator("#dialog [name=model]")
    expect(menu).to_have_value("openai:plain-1")
    menu.click()
    rows(tab).filter(has_text="plain-399").click()
    tab.button("Ask").click()
    assert model.next_call().body["model"] == "plain-399"


@pytest.mark.settings(
    CHAT_OPENAI_BASE_URL=None,
    CHAT_OPENAI_MODELS=None,
    CHAT_LOCAL_MODEL="off",
    CHAT_TITLE_MODEL=None,
)
def test_an_admin_goes_from_no_model_to_a_titled_chat(server, context, model):
    cookies = admin_cookies().items()
    context.add_cookies(
        [{"name": n, "value": v, "url": server.url} for n, v in cookies]
    )
    page = context.new_page()
    page.goto(server.url)
    tab = Tab(page)
    tab.box.fill("Why are there tides?")
    tab.link("Connect a model").click()
    page.get_by_label("Anthropic").check()
    page.get_by_label("API key").fill("sk-ant-1")
    page.get_by_label("Address").fill(model.url)
    tab.button("Test and connect").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 100); }"
    )
    model.next_call().say("OK").finish()
    expect(tab.model).to_have_value("anthropic:alpha")
    expect(page).to_have_url(f"{server.url}/")
    expect(tab.box).to_have_value("Why are there tides?")
    assert len(model.calls) == 1

    tab.send("Why are there tides?")
    model.next_call().refuse(400)
    call = model.next_call().say("The moon.")
    expect(tab.answer).to_contain_text("its optional fields were left out")
    call.finish()
    tab.ends("complete")
    streamed = tab.answer.locator(".parts").inner_html()
    model.next_call().say("Ocean tides").finish()
    expect(page).to_have_title("Ocean tides · Holdfast")
    expect(page.locator("#chats")).to_contain_text("Ocean tides")
    page.reload()
    assert tab.answer.locator(".parts").inner_html() == streamed


@pytest.mark.settings(CHAT_OPENAI_MODELS=None)
def test_a_whole_name_chooses_that_model(server, model, open_tab):
    model.listing = (200, ["o3-mini", "o3", "gpt-5"])
    tab = open_tab(server.url)
    tab.model.focus()
    tab.page.keyboard.type("o3")
    expect(rows(tab)).to_have_count(2)
    tab.page.keyboard.press("Enter")
    expect(tab.model).to_have_value("openai:o3")
