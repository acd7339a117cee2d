// A BiDAF reader's attention over the question, without its rules and with them.
import { element } from "./dom.js";
import { covers, placeOf } from "./places.js";

const FAINTEST = 0.05; // a smaller share gets no number
const MEANING =
  "Each row is a word of the answer’s sentence. Its numbers are the percentages of its " +
  "attention that go to each word of the question.";

function cell(share) {
  const made = element("td", {}, share >= FAINTEST && Math.round(100 * share));
  made.style.setProperty("--share", share);
  return made;
}

export function heatMaps(answer) {
  const { attention, context_starts, context_tokens, question_tokens } = answer.explanation;
  const { around } = placeOf(answer);
  const rows = [...context_starts.keys()].filter((at) => covers(around, context_starts[at]));
  const maps = Object.entries(attention).map(([name, shares]) => {
    const title = name.replace("_", " ");
    const head = question_tokens.map((token) =>
      element("th", { scope: "col" }, element("span", {}, token)),
    );
    const row = (at) =>
      element("tr", {}, element("th", { scope: "row" }, context_tokens[at]), shares[at].map(cell));
    const table = element(
      "table.heat",
      {},
      element("caption", {}, title),
      element("tr", {}, element("td"), head),
      rows.map(row),
    );
    return element(
      "div.scrolls",
      { role: "region", ariaLabel: `Attention ${title}`, tabIndex: 0 },
      table,
    );
  });
  return element(
    "details",
    {},
    element("summary", {}, "The reader’s attention"),
    element("p.quiet", {}, MEANING),
    maps,
  );
}
