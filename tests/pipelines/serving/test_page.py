"""The page in a browser: what it shows."""

import csv
import json

import pytest
from helpers import pdf_of, written
from playwright.sync_api import expect
from served import ANSWER, BEES, OTHER, PDF, QUESTION, ask, choose, lines_of, paste

MARKUP = "😀 <img src=x onerror=alert(1)> <b>Bees</b>"


def overflow(page):
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def test_the_example_and_why_it_was_found_by_keyboard(start, visit):
    page = visit(start())
    page.get_by_role("button", name="Try an example").press("Enter")
    marked = page.locator(".viewer mark").inner_text()
    expect(page.locator("#asking [role=status]")).to_contain_text(f"Answer: {marked}.")

    link = page.locator(".links tbody", has_text="detects")
    expect(link.locator("th, td")).to_contain_text(["find", "detects", "synonym", "sample"])
    for _ in range(20):
        page.keyboard.press("Tab")
        if link.locator(":focus").count():
            break
    page.keyboard.press("Space")
    expect(page.locator(".pointed")).to_have_text("detects")
    page.get_by_text("The reader’s attention", exact=True).press("Enter")
    expect(page.get_by_text("percentages of its attention")).to_be_visible()
    expect(page.locator(".heat caption")).to_have_text(["without rules", "with rules"])


def test_a_pdf_shows_its_real_page_with_the_answer_marked(start, visit):
    page = visit(start())
    choose(page, "bees.pdf", PDF)
    ask(page)
    sheet = page.locator(".sheet", has=page.get_by_alt_text("Page 2"))
    expect(sheet.locator("mark")).to_be_in_viewport()
    expect(sheet.locator("img")).to_have_js_property("naturalWidth", 1600)
    paper, mark = sheet.bounding_box(), sheet.locator("mark").bounding_box()
    points = [612 * (mark[axis] - paper[axis]) / paper["width"] for axis in "xy"]
    assert points == pytest.approx([50, 57], abs=4)  # where the third line begins
    page.get_by_role("button", name="Text", exact=True).click()
    expect(page.locator(".prose mark")).to_have_text(ANSWER)


def test_sureness_and_the_other_answers(start, visit):
    page = visit(start())

    def rescored(route):
        body = route.request.post_data_json | {"min_score": 0}
        found = route.fetch(post_data=body).json()
        best, other, *_ = found["answers"]
        route.fulfill(json=found | {"answers": [best | {"score": 0.8}, other | {"score": 0.04}]})

    page.route("**/v1/ask*", rescored)
    paste(page, BEES)
    ask(page)
    expect(page.locator(".sureness")).to_have_text(["Likely, 80%", "A guess, 4%"])
    (second := page.locator(".card").last).click()
    expect(page.locator(".viewer mark")).to_have_text(second.locator(".statement").inner_text())


def test_no_answer_has_its_nearest_passages_and_a_guess(start, visit):
    page = visit(start())

    def strict(route):
        route.continue_(post_data={"min_score": 1} | route.request.post_data_json)

    page.route("**/v1/ask*", strict)
    paste(page, BEES)
    ask(page)
    expect(page.locator(".statement")).to_have_text("No answer found")
    expect(page.locator(".card", has_text="winter losses")).to_have_attribute(
        "aria-pressed", "true"
    )
    expect(page.locator(".viewer .around")).to_have_text(BEES)
    page.get_by_role("button", name="Show the best guess").click()
    expect(page.locator(".statement").first).to_have_text(ANSWER)


def test_a_library_is_asked_and_surveyed(start, visit, folder):
    page = visit(start(folder))
    page.get_by_text("1 file could not be read").click()
    expect(page.get_by_text("torn.pdf: it is damaged")).to_be_visible()
    ask(page, OTHER["question"])
    expect(page.locator("#asking .viewer h2")).to_contain_text("other.txt")
    expect(page.locator("#asking .viewer mark")).to_have_text(OTHER["answer"])
    page.select_option("#shelf", index=1)
    expect(page.locator("#asking .viewer h2")).to_contain_text("bees.pdf")
    expect(page.locator("#answers")).to_be_empty()

    page.get_by_text("Survey", exact=True).click()
    page.fill("#questions", f"{QUESTION}\n\n{OTHER['question']}")
    page.get_by_role("button", name="Run the survey").click()
    expect(page.get_by_text("in 6 cells")).to_be_visible()
    page.locator("#table .card", has_text=ANSWER).first.click()
    expect(page.locator("#surveying .sheet mark")).to_be_in_viewport()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this table").click()
    bees, other, _ = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (bees[QUESTION], other[OTHER["question"]]) == (ANSWER, OTHER["answer"])


def test_the_list_of_papers_follows_the_folder(start, visit, folder):
    page = visit(start(folder))
    page.select_option("#shelf", index=2)
    ask(page, OTHER["question"])
    expect(page.locator(".viewer mark")).to_have_text(OTHER["answer"])
    written(folder / "added.txt", "Wasps rest.")
    page.focus("#shelf")
    expect(page.locator("#shelf")).to_contain_text("added.txt")
    expect(page.locator("#shelf :checked")).to_contain_text("other.txt")
    expect(page.locator(".viewer mark")).to_have_text(OTHER["answer"])

    written(folder / "other.txt", "Ants march.")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".prose")).to_have_text("Ants march.")
    expect(page.locator("#answers")).to_be_empty()


def test_a_survey_that_breaks_off_keeps_its_whole_papers(start, visit, folder):
    written(folder / "bees.pdf", pdf_of(["A cover."], ["Introduction", *lines_of(BEES)]))
    page = visit(start(folder))

    def broken_off(route):
        body = route.request.post_data_json | {"min_score": 1}
        rows = route.fetch(post_data=body).text().splitlines()[:3]
        route.fulfill(body="\n".join([*rows, json.dumps({"detail": "It broke off."}), ""]))

    page.route("**/v1/survey?", broken_off)
    page.get_by_text("Survey", exact=True).click()
    page.fill("#questions", f"{QUESTION}\n{OTHER['question']}")
    page.get_by_role("button", name="Run the survey").click()
    expect(page.get_by_text("It broke off.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download this table").click()
    _, only = download.value.path().read_text("utf-8").splitlines()
    assert only.endswith("bees.pdf,,")
    page.get_by_role("button", name="Nearest: page 2").first.click()
    expect(page.get_by_alt_text("Page 2")).to_be_in_viewport(ratio=0.5)


def test_the_example_cannot_overwrite_pasted_text(start, visit):
    page = visit(start())
    paste(page, BEES)
    expect(page.get_by_role("button", name="Try an example")).to_be_hidden()
    paste(page, "")
    expect(page.get_by_role("button", name="Try an example")).to_be_visible()


def test_text_stays_text(start, visit, folder):
    written(folder / "<img src=x>.txt", f"{MARKUP}. {BEES}")
    (folder / "bees.pdf").unlink()
    page = visit(start(folder))
    expect(page.locator("#shelf")).to_contain_text("<img src=x>.txt")
    ask(page)
    expect(page.locator(".viewer mark")).to_have_text(ANSWER)  # offsets count code points
    for part in (".prose", ".passage"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    expect(page.locator("img, b")).to_have_count(0)


def test_the_other_cards_fit_a_phone(start, visit, folder):
    (folder / "bees.pdf").rename(folder / f"{'long' * 50}.pdf")
    page = visit(start(folder), viewport={"width": 375, "height": 667})

    def lenient(route):
        route.continue_(post_data=route.request.post_data_json | {"min_score": 0})

    page.route("**/v1/ask*", lenient)
    ask(page)
    expect(page.locator(".card[aria-pressed=false]").first).to_be_visible()
    assert overflow(page) == 0


def test_a_phone_in_the_dark(start, visit):
    phone = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "color_scheme": "dark"}
    page = visit(start(), **phone)
    choose(page, f"{'long' * 50}.pdf", PDF)
    ask(page)
    page.locator(".card").first.tap()
    expect(page.locator(".sheet mark")).to_be_in_viewport()
    page.locator(".links tbody", has_text="lowers").tap()
    expect(page.locator(".pointed")).to_have_text("reduces")
    page.get_by_text("The reader’s attention", exact=True).tap()
    assert overflow(page) == 0

    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 25, 30)")
    page.get_by_role("button", name="Dark theme").tap()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(250, 249, 247)")
