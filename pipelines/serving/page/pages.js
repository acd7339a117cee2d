// A PDF's real pages, each fetched as it comes into view, with marks laid over them.
import { blob, causeOf, json } from "./api.js";
import { button, element, fill } from "./dom.js";

const WIDTH = 1600; // pixels

export class Pages {
  #paper;
  #sheets;
  #marks = [];

  constructor(frame, paper, { pages }, signal) {
    this.#paper = paper;
    this.#sheets = pages.map(([width, height]) => {
      const sheet = element("div.sheet", {}, element("div"));
      sheet.style.aspectRatio = width / height;
      return sheet;
    });
    fill(frame, this.#sheets).scrollTo(0, 0);

    const fetching = new Map();
    const seen = ({ target, isIntersecting }) => {
      fetching.get(target)?.abort(); // a page that was only scrolled past
      if (!isIntersecting || target.querySelector("img")) return;
      fetching.set(target, new AbortController());
      this.#draw(target, AbortSignal.any([signal, fetching.get(target).signal]));
    };
    const watcher = new IntersectionObserver((entries) => entries.forEach(seen), {
      root: frame,
      rootMargin: "50%",
    });
    for (const sheet of this.#sheets) watcher.observe(sheet);
    signal.addEventListener("abort", () => watcher.disconnect());
  }

  async #draw(sheet, signal) {
    const number = this.#sheets.indexOf(sheet) + 1;
    try {
      const request = (id) => blob("paper/page", { query: { id, number, width: WIDTH }, signal });
      const src = URL.createObjectURL(await this.#paper.use(signal, request));
      const onload = () => URL.revokeObjectURL(src);
      fill(sheet.firstChild, element("img", { src, onload, alt: `Page ${number}` }));
    } catch (error) {
      if (signal.aborted) return;
      const again = button("", () => this.#draw(sheet, signal), "Try again");
      fill(
        sheet.firstChild,
        element("p.error", {}, `Page ${number} is missing. ${causeOf(error)} `, again),
      );
    }
  }

  async mark({ spans, around }, signal) {
    for (const mark of this.#marks.splice(0)) mark.remove();
    if (around[0] === around[1]) return;
    const request = (id) =>
      json("paper/boxes", { body: { id, spans: [around, ...spans] }, signal });
    const [sentence, ...answer] = await this.#paper.use(signal, request);
    for (const box of sentence) this.#lay("span.around", box);
    for (const box of answer.flat()) this.#lay("mark", box);
  }

  #lay(name, { page, left, top, right, bottom }) {
    const mark = element(name);
    mark.style.inset = [top, 1 - right, 1 - bottom, left].map((side) => `${100 * side}%`).join(" ");
    this.#sheets[page - 1].append(mark);
    this.#marks.push(mark);
  }
}
