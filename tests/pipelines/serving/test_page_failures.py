"""The page in a browser, when things go wrong. What it shows must always belong together."""

from playwright.sync_api import expect
from served import ANSWER, BEES, OTHER, OTHER_PDF, PDF, TOKEN, ask, choose, paste


def answered(page, answer=ANSWER, name="bees.pdf"):
    expect(page.locator(".statement").first).to_have_text(answer)
    expect(page.locator("#asking .viewer h2")).to_contain_text(name)
    expect(page.locator(".viewer mark").first).to_be_visible()


def with_an_answer(page):
    choose(page, "bees.pdf", PDF)
    ask(page)
    answered(page)
    return page


def nothing_is_shown(page):
    expect(page.locator(".card, mark, .links")).to_have_count(0)


def problem(page):
    return page.locator("#asking .task [role=alert]")


class Held:
    """Keeps the page's requests to a route waiting."""

    def __init__(self, page, route):
        self.page, self.requests, self.is_open = page, [], False
        page.route(f"**/v1/{route}?*", self._arrive)

    def _arrive(self, request):
        request.continue_() if self.is_open else self.requests.append(request)

    def release(self):
        self.is_open = True
        for request in self.requests:
            request.continue_()


def test_the_same_file_chosen_again(start, visit, tmp_path):
    page, file = visit(start()), tmp_path / "paper.pdf"
    file.write_bytes(PDF)
    page.set_input_files("#file", file)
    paste(page, OTHER["context"])
    page.set_input_files("#file", file)
    ask(page)
    answered(page, name="paper.pdf")

    file.write_bytes(OTHER_PDF)
    page.set_input_files("#file", file)
    nothing_is_shown(page)
    ask(page, OTHER["question"])
    answered(page, OTHER["answer"], "paper.pdf")


def test_asking_during_an_upload(start, visit):
    page = with_an_answer(visit(start()))
    upload = Held(page, "paper")
    choose(page, "other.pdf", OTHER_PDF)
    ask(page, OTHER["question"])
    expect(page.get_by_text("Looking in other.pdf")).to_be_visible()
    nothing_is_shown(page)
    upload.release()
    answered(page, OTHER["answer"], "other.pdf")


def test_a_dropped_file_is_damaged(start, visit):
    page = with_an_answer(visit(start()))
    dropped = page.evaluate_handle("new DataTransfer()")
    dropped.evaluate("dropped => dropped.items.add(new File(['?'], 'torn.pdf'))")
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    for _ in range(2):
        expect(problem(page)).to_contain_text("torn.pdf cannot be read: it is damaged")
        nothing_is_shown(page)
        expect(page.locator(".sheet")).to_have_count(0)
        ask(page)


def test_the_service_stops_and_comes_back(start, visit):
    page = with_an_answer(visit(service := start()))
    service.stop()
    choose(page, "other.pdf", OTHER_PDF)
    expect(problem(page)).to_contain_text("The service does not answer")
    nothing_is_shown(page)
    for _ in range(2):  # the second service has never seen the paper
        service = start(port=service.port)
        ask(page, OTHER["question"])
        answered(page, OTHER["answer"], "other.pdf")
        service.stop()


def test_new_text_clears_the_answer_and_outruns_a_late_one(start, visit):
    page = with_an_answer(visit(start()))
    paste(page, BEES)
    nothing_is_shown(page)
    late = Held(page, "ask")
    with page.expect_request("**/v1/ask?*"):
        ask(page)
    with page.expect_event("requestfailed"):
        paste(page, OTHER["context"])
    late.release()
    nothing_is_shown(page)
    ask(page, OTHER["question"])
    answered(page, OTHER["answer"], "Pasted text")


def test_cancelling(start, visit):
    page = with_an_answer(visit(start()))
    Held(page, "ask")
    button = page.get_by_role("button", name="Cancel")
    for cancel in (button.click, lambda: page.keyboard.press("Escape")):
        with page.expect_request("**/v1/ask?*"):
            ask(page)
        with page.expect_event("requestfailed"):
            cancel()
        expect(page.locator("#asking [role=status]")).to_have_text("Cancelled.")
        expect(page.locator("#question")).to_be_focused()
        nothing_is_shown(page)


def test_escape_cancels_from_anywhere(start, visit):
    page = with_an_answer(visit(start()))
    Held(page, "ask")
    ask(page)
    page.press(".sheets", "Escape")
    expect(page.locator("#asking [role=status]")).to_have_text("Cancelled.")


def test_a_failed_mark_leaves_with_its_answer(start, visit):
    page = visit(start())
    page.route("**/v1/paper/boxes?*", lambda route: route.abort())
    choose(page, "bees.pdf", PDF)
    ask(page)
    expect(again := page.get_by_role("button", name="Try again")).to_be_visible()
    Held(page, "ask")
    ask(page, OTHER["question"])
    expect(again).to_be_hidden()


def test_the_token_after_an_upload(start, visit, folder):
    page = visit(start(folder, token=TOKEN))
    refusal = page.locator("#refusal")
    expect(refusal).to_contain_text("needs its token")
    choose(page, "mine.pdf", OTHER_PDF)
    ask(page, OTHER["question"])
    for token, words in (("пароль", "only Latin letters"), ("wrong", "enter it again.")):
        page.fill("#token", token)
        page.press("#token", "Enter")
        expect(refusal).to_contain_text("That token is wrong")
        expect(refusal).to_contain_text(words)
        expect(problem(page)).to_be_empty()
    page.fill("#token", TOKEN)
    page.press("#token", "Enter")
    answered(page, OTHER["answer"], "mine.pdf")
    expect(page.locator("#library-choice")).to_be_visible()


def test_errors_are_in_plain_words(start, visit, sample):
    page = visit(start(run=None, workspace=sample.workspace))
    ask(page)
    expect(problem(page)).to_have_text("Choose a paper first.")
    paste(page, BEES)
    ask(page, "?")
    expect(problem(page)).to_have_text("Type a question in words.")
    ask(page)
    expect(problem(page)).to_have_text("This service has no reader, so it cannot answer questions.")
    expect(page.locator(".links").first).to_contain_text("reduces")

    page.evaluate("document.querySelector('#question').value = 'why '.repeat(600)")
    page.evaluate("document.querySelector('#form').dispatchEvent(new Event('submit'))")
    expect(problem(page)).to_have_text("The service could not do that. Try again.")
