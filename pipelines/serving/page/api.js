// Calls to the service, and its failures in plain words.
import { otherToken, token } from "./token.js";

const STOPPED = "The service does not answer. Check that it is running, then try again.";
const CAUSES = {
  413: "That is too large for the service.",
  429: "The service is busy. Try again in a moment.",
  503: "This service has no reader, so it cannot answer questions.",
};
const FOR_READERS = [404, 422]; // other causes are written for programmers

/** A failure whose message is fit to show. */
export class Problem extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export function causeOf(error) {
  if (error instanceof Problem) return error.message;
  console.error(error);
  return "Something went wrong on this page. Load it again.";
}

function stopped(error) {
  throw error.name === "AbortError" ? error : new Problem(STOPPED);
}

async function problemOf(reply) {
  const { detail, invalid } = await reply.json().catch(() => ({}));
  const own = FOR_READERS.includes(reply.status) && !invalid && detail;
  const cause = CAUSES[reply.status] ?? (own || "The service could not do that. Try again.");
  return new Problem(cause, reply.status);
}

/** `body` is a Blob, or data to send as JSON. A refused request waits for the token. */
async function send(route, { query, body, signal }) {
  const wellFormed = (_, value) => value?.toWellFormed?.() ?? value;
  if (body && !(body instanceof Blob)) {
    body = new Blob([JSON.stringify(body, wellFormed)], { type: "application/json" });
  }
  const address = `v1/${route}?${new URLSearchParams(query)}`;
  for (;;) {
    const tried = token();
    const headers = tried ? { Authorization: `Bearer ${tried}` } : {};
    const method = body ? "POST" : "GET";
    const reply = await fetch(address, { method, headers, body, signal }).catch(stopped);
    if (reply.ok) return reply;
    if (reply.status !== 401) throw await problemOf(reply);
    await otherToken(tried);
  }
}

// Nothing that was cancelled gets past this, so a late reply is never drawn.
async function received(reading, signal) {
  const content = await reading.catch(stopped);
  signal?.throwIfAborted();
  return content;
}

export const json = async (route, request = {}) =>
  received((await send(route, request)).json(), request.signal);

export const blob = async (route, request) =>
  received((await send(route, request)).blob(), request.signal);

/** The records of a reply in JSON lines, as they come. */
export async function* lines(route, request) {
  const reader = (await send(route, request)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ;) {
    const { value, done } = await received(reader.read(), request.signal);
    if (done) return;
    const whole = (rest + value).split("\n");
    rest = whole.pop();
    yield* whole.map((line) => JSON.parse(line));
  }
}
