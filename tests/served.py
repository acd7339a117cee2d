"""Papers that the sample's reader can answer from, and a service on a port of its own."""

import socket
import threading

import uvicorn
from helpers import pdf_of, sample_rows


def lines_of(text):
    return text.replace(". ", ".|").split("|")


BEES, QUESTION = sample_rows("test")[0]["context"], "What lowers winter losses?"
ANSWER = "Early treatment"
PDF = pdf_of(["A cover."], lines_of(BEES))
OTHER = sample_rows("train")[0]  # a paper on something else, with a question and its answer
OTHER_PDF = pdf_of(lines_of(OTHER["context"]))
TOKEN = "a-token-of-some-length"


class Running:
    """An application on loopback, in a thread."""

    def __init__(self, app, port=0):
        listener = socket.create_server(("127.0.0.1", port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"
        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def stop(self):
        self._server.should_exit = True
        self._thread.join()


def ask(page, question=QUESTION):
    page.fill("#question", question)
    page.press("#question", "Enter")


def choose(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "application/pdf", "buffer": content})


def paste(page, text):
    page.locator("#sources").get_by_text("Pasted text").click()
    page.fill("#text", text)
