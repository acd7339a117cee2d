// A paper that the service holds: one of its library, or one that this page sends it.
import { Problem, json } from "./api.js";

const LARGEST = 50_000_000; // bytes

export class Paper {
  #id;
  #content;
  #details;

  /** Takes the `id` of a paper in the library, or else the `content` to send, as a promise. */
  constructor(name, { id, content }) {
    this.name = name;
    this.#id = id;
    this.#content = content;
  }

  static ofText(text) {
    return new Paper("Pasted text", { content: new Blob([text], { type: "text/plain" }) });
  }

  /** The file is copied at once, so that it stays the same paper if it changes on the disk. */
  static ofFile(file) {
    const copied = (bytes) => new Blob([bytes], { type: "application/octet-stream" });
    const content =
      file.size > LARGEST
        ? new Problem(`${file.name} has over ${LARGEST / 1e6} MB. Split it.`)
        : file.arrayBuffer().then(copied, () => new Problem(`${file.name} cannot be opened.`));
    return new Paper(file.name, { content });
  }

  /** Calls `request(id)`. A service that has forgotten the paper is sent it again. */
  async use(signal, request) {
    try {
      return await request(this.#id ?? (await this.#send(signal)));
    } catch (error) {
      if (error.status !== 404 || !this.#content) throw error;
      return request(await this.#send(signal));
    }
  }

  /** Its title, blocks and pages, and its text as `letters`, since offsets count code points. */
  async details(signal) {
    if (!this.#details) {
      const found = await this.use(signal, (id) => json("paper", { query: { id }, signal }));
      this.#details = { ...found, letters: [...found.text] };
    }
    signal.throwIfAborted();
    return this.#details;
  }

  async #send(signal) {
    const body = await this.#content;
    if (body instanceof Problem) throw body;
    this.#id = (await json("paper", { query: { name: this.name }, body, signal })).id;
    return this.#id;
  }
}
