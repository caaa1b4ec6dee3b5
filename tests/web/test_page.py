"""The page in Chromium."""

import re
import shutil

import pytest

import butfor
from tests.model.test_formats import BIF

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if not CHROMIUM:
    pytest.skip("chromium is not on PATH", allow_module_level=True)
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=90_000)

MARKUP = "<img src=x onerror=alert(1)>"
STORY = "Frost causes the pipe to burst. When there is frost, the pipe bursts 60% of the time. "
QUESTION = "What is the probability that the pipe bursts?"


@pytest.fixture(scope="module")
def tab():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_page(viewport={"width": 1280, "height": 900})
        browser.close()


@pytest.fixture
def page(tab, address):
    """An empty page, which must raise no error and ask nothing of any other address."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: "Policy" in message.text and faults.append(message.text),
        "request": lambda request: address[:-1] in request.url or faults.append(request.url),
    }
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto(address)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, selector, text):
    expect(page.locator(selector)).to_have_text(text)


def compares(page, label, seeing, doing):
    shows(page, f'[data-row="{label}"] output', [seeing, doing])


def test_each_example_loads_in_a_click(page):
    headlines = {
        "Seeing is not doing": "0.815",
        "A number is missing": "0.15 to 0.6",
        "The numbers clash": "These cannot all be true",
        "A hidden cause": "Yes",
        "Many states": "0.15",
        "Who broke it?": "Yes",
        "Measurements": "122",
    }
    expect(page.locator("nav button")).to_have_count(len(headlines))
    for title, headline in headlines.items():
        press(page, title)
        shows(page, "#headline", headline)
        expect(page.locator(".row").first).to_be_visible()


def test_sentences_and_statements_light_up_together(page):
    press(page, "Seeing is not doing")
    shows(page, "mark.aside", "The neighbours are convinced that spraying kills trees.")
    line = page.locator(".code .used", has_text="= 0.3").bounding_box()
    page.mouse.move(line["x"] + 60, line["y"] + 8)
    shows(page, "mark.lit", "In our orchard, 30% of trees are infected.")
    sentence = page.locator("mark", has_text="We spray 90%").bounding_box()
    page.mouse.move(sentence["x"] + sentence["width"] / 2, sentence["y"] + 8)
    shows(page, ".code .lit", [re.compile(r"= 0\.9"), re.compile(r"= 0\.1")])


def test_a_correction_solves_again_and_is_never_lost(page):
    press(page, "Seeing is not doing")
    shows(page, "#headline", "0.815")
    as_read = page.input_value("#notation")
    page.fill("#notation", as_read.replace("= 0.3", "= 0.5"))
    shows(page, "#headline", "0.725")
    shows(page, "mark.changed", "In our orchard, 30% of trees are infected.")
    press(page, "Undo my changes")
    shows(page, "#headline", "0.815")

    page.fill("#notation", as_read + "\nP(a) = 7")
    expect(page.locator("#notation-error")).to_contain_text("between 0 and 1")
    shows(page, ".code .clash", "P(a) = 7")
    expect(page.locator("#answer-card")).to_have_class("stale")

    page.fill("#notation", as_read.replace("= 0.3", "= 0.5"))
    press(page, "Many states")
    shows(page, "#headline", "0.15")
    page.go_back()
    shows(page, "#headline", "0.725")
    page.reload()
    shows(page, "#headline", "0.725")


def test_a_pasted_story_is_read_and_its_range_drawn_to_scale(page):
    page.fill("#story", STORY + QUESTION)
    page.evaluate("story.dispatchEvent(new InputEvent('input', {inputType: 'insertFromPaste'}))")
    shows(page, "#headline", "0 to 1")
    press(page, "A number is missing")
    shows(page, "#headline", "0.15 to 0.6")
    line, band = (page.locator(f"#answer .{part}").bounding_box() for part in ("line", "band"))
    assert (band["x"] - line["x"]) / line["width"] == pytest.approx(0.15, abs=0.005)
    assert band["width"] / line["width"] == pytest.approx(0.45, abs=0.005)
    expect(page.locator("#answer .dot")).to_have_count(0)


def test_an_unread_sentence_can_be_written_by_hand(page):
    sentence = f"It bursts in {'very ' * 130}cold weather."
    page.fill("#story", f"{STORY}{sentence} {QUESTION}")
    press(page, "Read and answer")
    shows(page, "#headline", "Not fully understood")
    shows(page, "mark.unread", sentence)
    page.fill("#notation", "P(bursts) = 0.25")
    page.fill("#query", "P(not bursts)")
    shows(page, "#headline", "0.75")
    expect(page.locator("#answer .warning")).to_contain_text("marked in red")


def test_observing_and_setting_states(page):
    press(page, "Many states")
    compares(page, "late", "0.3", "0.15")
    expect(page.locator(".arrow.cut")).to_have_count(1)
    press(page, "Clear")
    page.locator('[data-variable="weather"]').press("Enter")
    press(page, "Observe weather=snow")
    compares(page, "late", "0.63", "0.63")
    expect(page.locator(".parted, .arrow.cut")).to_have_count(0)
    press(page, "route")
    press(page, "Set route=road")
    compares(page, "late", "0.9", "0.9")


def test_observing_a_number(page):
    page.fill("#notation", "x = normal(0, 1)\ny = 2*x + normal(0, 1)")
    press(page, "y")
    page.get_by_label("Value").fill("2.5")
    press(page, "Observe y")
    compares(page, "mean x", "1", "0")
    expect(page.locator(".parted")).to_have_count(1)


def test_users_text_stays_text(page):
    page.fill("#story", f"😀😀 {MARKUP} is 40% of it. {STORY}{QUESTION}")
    page.press("#story", "Control+Enter")
    expect(page.locator("mark").last).to_have_text(QUESTION)
    page.fill("#notation", f'"{MARKUP}" in {{"<b>", c}}\n"{MARKUP}" -> y')
    page.fill("#query", f'P(y | "{MARKUP}"="<b>")')
    expect(page.locator("#answer h2")).to_contain_text(MARKUP)
    press(page, MARKUP)
    expect(page.locator("#menu")).to_contain_text("<b>")
    expect(page.locator("main img")).to_have_count(0)


def test_a_network_file_opens_and_saves_as_notation(page, tmp_path):
    (tmp_path / "lawn.bif").write_text(BIF, encoding="utf-16", newline="\r\n")
    page.set_input_files("#file", tmp_path / "lawn.bif")
    expect(page.locator("[data-variable]")).to_have_count(3)
    page.fill("#query", "P(wet | do(hose=on))")
    shows(page, "#headline", "0.95")
    with page.expect_download() as download:
        press(page, "Save")
    download.value.save_as(saved := tmp_path / "saved.causal")
    assert butfor.load(saved) == butfor.load(tmp_path / "lawn.bif")
    press(page, "Many states")
    shows(page, "#headline", "0.15")
    page.set_input_files("#file", saved)
    shows(page, "#headline", "0.95")
