// One piece of work at a time, with its status, its error and a way to cancel it.
import { causeOf } from "./api.js";
import { button, element, fill } from "./dom.js";

export class Task {
  #running = new AbortController();
  #status = element("p", { role: "status" });
  #error = element("p.error", { role: "alert" });
  #cancel = button(".plain", () => this.#cancelled(), "Cancel");
  #home;

  /** `home` gets the focus back from the Cancel button. */
  constructor(place, home) {
    this.#home = home;
    fill(place, this.#status, this.#cancel, this.#error);
    this.stop();
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && this.#cancel.checkVisibility()) this.#cancelled();
    });
  }

  /** Ends the work before it. `work(signal)` resolves to what is then announced. */
  async run(doing, work) {
    this.stop(doing);
    const { signal } = (this.#running = new AbortController());
    this.#cancel.hidden = false;
    try {
      const outcome = await work(signal);
      if (!signal.aborted) this.stop(outcome);
    } catch (error) {
      if (!signal.aborted) this.fail(causeOf(error));
    }
  }

  stop(status) {
    this.#running.abort();
    if (document.activeElement === this.#cancel) this.#home.focus();
    this.#cancel.hidden = true;
    fill(this.#status, status);
    fill(this.#error);
  }

  fail(cause) {
    this.stop();
    fill(this.#error, cause);
  }

  #cancelled() {
    this.stop("Cancelled.");
  }
}
