// A paper as the text that was read from it, for formats without pages and for screen readers.
import { element, fill } from "./dom.js";
import { marked } from "./places.js";

const TAGS = { title: "h3", heading: "h4" };

export class Prose {
  #article = element("article.prose");
  #details;

  constructor(frame, details) {
    this.#details = details;
    fill(frame, this.#article).scrollTo(0, 0);
  }

  mark(place) {
    const { blocks, letters } = this.#details;
    const drawn = ({ kind, start, end }) =>
      element(
        `${TAGS[kind] ?? "p"}.${kind}-block`,
        {},
        marked(letters.slice(start, end), start, place),
      );
    fill(this.#article, blocks.map(drawn));
  }
}
