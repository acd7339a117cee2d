// Shows one paper, as its pages or as text, with one place marked.
import { causeOf } from "./api.js";
import { $, button, element, fill } from "./dom.js";
import { Pages } from "./pages.js";
import { NOWHERE } from "./places.js";
import { Prose } from "./prose.js";

const NARROW = 600; // pixels, in which a whole page's print is too small to read

export class Viewer {
  #root;
  #empty;
  #paper;
  #place;
  #view; // a promise of `Pages` or `Prose`; none if the paper is to be opened anew
  #opening = new AbortController();
  #marking = new AbortController();
  #name = element("h2");
  #sheets = element("div.sheets", { tabIndex: 0, role: "group", ariaLabel: "Its content" });
  #error = element("p.error", { role: "alert" });
  #asText = this.#toggle("Text", () => this.#again());
  #zoomed = this.#toggle("Zoom", () => this.#zoom());
  #tools = element("span.row", {}, this.#zoomed, this.#asText);

  constructor(root) {
    this.#root = root;
    this.#empty = $(".empty", root);
    this.#zoomed.ariaPressed = innerWidth < NARROW;
    this.#zoom();
  }

  close() {
    this.#opening.abort();
    this.#marking.abort();
    this.#paper = undefined;
    fill(this.#root, this.#empty);
  }

  unmark() {
    if (this.#paper) this.show(this.#paper);
  }

  /** On a narrow screen the paper stands below its answers. */
  bringIntoView() {
    this.#root.scrollIntoView({ block: "nearest" });
  }

  async show(paper, place = NOWHERE) {
    if (paper !== this.#paper || !this.#view) this.#open(paper);
    this.#marking.abort();
    const { signal } = (this.#marking = new AbortController());
    this.#place = place;
    fill(this.#error);
    try {
      const view = await this.#view;
      signal.throwIfAborted();
      await view.mark(place, signal);
      this.#reveal();
    } catch (error) {
      if (signal.aborted) return;
      this.#view = undefined;
      fill(
        this.#error,
        causeOf(error),
        " ",
        button("", () => this.show(paper, place), "Try again"),
      );
    }
  }

  #open(paper) {
    this.#opening.abort();
    const { signal } = (this.#opening = new AbortController());
    this.#paper = paper;
    fill(this.#name, paper.name);
    fill(this.#sheets, element("p.empty", {}, "Opening…"));
    if (!this.#sheets.isConnected) {
      fill(
        this.#root,
        element("div.caption", {}, this.#name, this.#tools),
        this.#error,
        this.#sheets,
      );
    }
    this.#view = paper.details(signal).then((details) => {
      fill(this.#name, paper.name, details.title && element("span.quiet", {}, " ", details.title));
      const hasPages = details.pages.length > 0;
      const showsPages = hasPages && this.#asText.ariaPressed !== "true";
      this.#tools.hidden = !hasPages;
      this.#zoomed.disabled = !showsPages;
      return showsPages
        ? new Pages(this.#sheets, paper, details, signal)
        : new Prose(this.#sheets, details);
    });
    this.#view.catch(() => signal.aborted || fill(this.#sheets));
  }

  #again() {
    this.#view = undefined;
    this.show(this.#paper, this.#place);
  }

  #zoom() {
    this.#sheets.classList.toggle("zoomed", this.#zoomed.ariaPressed === "true");
    this.#reveal();
  }

  /** Scrolls the paper to its mark or else its page, and leaves all else where it is. */
  #reveal() {
    const sheet = this.#sheets.querySelectorAll(".sheet")[this.#place?.page - 1];
    const mark = $("mark", this.#sheets) ?? $(".around", this.#sheets) ?? sheet;
    if (!mark) return;
    const [own, frame] = [mark, this.#sheets].map((one) => one.getBoundingClientRect());
    const left = own.left - frame.left - Math.max(frame.width - own.width, 0) / 2;
    const above = mark === sheet ? 0 : frame.height / 3;
    this.#sheets.scrollBy({ left, top: own.top - frame.top - above });
  }

  #toggle(name, changed) {
    const made = button(
      ".plain",
      () => {
        made.ariaPressed = made.ariaPressed !== "true";
        changed();
      },
      name,
    );
    made.ariaPressed = false;
    return made;
  }
}
