// Where a finding stands in its paper's text, and text with that place marked.
import { element } from "./dom.js";

export const NOWHERE = { spans: [], around: [0, 0] };

/** The `spans` of an answer, and what is `around` them. A near passage has no spans. */
export function placeOf(found) {
  const own = [found.start, found.end];
  if (!found.kind) return { page: found.page, spans: [], around: own };
  const spans = found.items?.map((item) => [item.start, item.end]) ?? [own];
  const start = found.sentence_start;
  return {
    page: found.page,
    spans,
    around: start >= 0 ? [start, start + [...found.sentence].length] : own,
  };
}

export const covers = ([start, end], at) => start <= at && at < end;

/** Nodes for some letters that begin at `offset` in the paper. */
export function marked(letters, offset, { spans, around }) {
  const inner = [...spans, around].flat().filter((at) => covers([1, letters.length], at - offset));
  const starts = [...new Set([offset, ...inner])].sort((a, b) => a - b);
  return starts.map((start, number) => {
    const text = letters.slice(start - offset, (starts[number + 1] ?? Infinity) - offset).join("");
    if (spans.some((span) => covers(span, start))) return element("mark", {}, text);
    return covers(around, start) ? element("span.around", {}, text) : text;
  });
}
