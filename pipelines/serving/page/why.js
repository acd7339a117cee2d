// Why an answer was found: which words of the question are linked to which of its passage.
import { $, button, element, press } from "./dom.js";
import { heatMaps } from "./heatmap.js";
import { covers, placeOf } from "./places.js";

// What the paper's word is to the question's, the most telling first.
const RELATIONS = {
  abbreviation: "abbreviation",
  synonym: "synonym",
  is_a: "a kind of it",
  has_kind: "a wider term",
  derived: "same root",
  distinct: "an opposite",
  associated: "related",
  same: "same word",
  indirect: "two steps away",
};
const ORDER = Object.keys(RELATIONS);
const SOURCES = { conceptnet: "ConceptNet", wordnet: "WordNet", text: "this paper" };

/** One link for all the pairs of tokens that join the same two terms. */
function linksOf({ pairs, context_tokens, question_tokens }) {
  const groups = Map.groupBy(pairs, ({ why, relation }) =>
    [why.question_term, why.context_term, relation].join("\n"),
  );
  const links = [...groups.values()].map((group) => {
    const [asked, found] = ["question", "context"].map(
      (side) => new Set(group.map((pair) => pair[side])),
    );
    const words = (places, tokens, term) => (term.includes(" ") ? term : tokens[[...places][0]]);
    const { why } = group[0];
    return {
      ...group[0],
      found,
      questionWords: words(asked, question_tokens, why.question_term),
      paperWords: words(found, context_tokens, why.context_term),
    };
  });
  return links.sort(
    (a, b) => ORDER.indexOf(a.relation) - ORDER.indexOf(b.relation) || b.weight - a.weight,
  );
}

function linked(words, relation) {
  const span = element("span", {}, words);
  if (relation) span.dataset.relation = relation;
  return span;
}

/** ConceptNet's edges also name their data set, as in `conceptnet:/d/wiktionary/en`. */
function sourceName({ source, paper }) {
  if (paper && source !== "text") return paper;
  const [, dataset] = source.match(/^conceptnet:\/d\/([^/]+)/) ?? [];
  return dataset ? `ConceptNet (${dataset})` : (SOURCES[source] ?? source);
}

const sourceOf = ({ steps }) => [...new Set(steps.map(sourceName))].join(", ") || "–";

function linkRow(link, point) {
  const { relation, why } = link;
  const choice = button(".plain", null, link.questionWords);
  choice.ariaPressed = false;
  const stated = why.steps.find((step) => step.sentence);
  return element(
    "tbody",
    { onclick: () => point(link, choice) },
    element(
      "tr",
      {},
      element("th", { scope: "row" }, choice),
      element("td", {}, linked(link.paperWords, relation)),
      element("td", {}, why.middle ? `through “${why.middle}”` : RELATIONS[relation]),
      element("td", {}, sourceOf(why)),
    ),
    stated && element("tr.stated", {}, element("td.quote", { colSpan: 4 }, `“${stated.sentence}”`)),
  );
}

function linkTable(links, point) {
  const head = ["Question", "Paper", "Relation", "Source"].map((name) =>
    element("th", { scope: "col" }, name),
  );
  const rows = links.map((link) => linkRow(link, point));
  return element(
    "div.scrolls",
    {},
    element("table.links", {}, element("thead", {}, element("tr", {}, head)), rows),
  );
}

/** The passage with its linked words, below the links. Choosing a link points its words out. */
function linksAndPassage(about, starts, spans) {
  const links = linksOf(about);
  const { direct = [], indirect = [] } = Object.groupBy(links, (link) =>
    link.relation === "indirect" ? "indirect" : "direct",
  );
  const words = about.context_tokens.map((token, at) =>
    linked(token, direct.find((link) => link.found.has(at))?.relation),
  );
  const passage = words.map((word, at) => {
    const isApart = starts[at + 1] > starts[at] + [...about.context_tokens[at]].length;
    const [isAnswer, goesOn] = [at, at + 1].map((n) =>
      spans.some((span) => covers(span, starts[n])),
    );
    const space = isApart && " ";
    return isAnswer
      ? [element("mark", {}, word, goesOn && space), !goesOn && space]
      : [word, space];
  });
  const point = (link, choice) => {
    press(choice, $("#why"));
    words.forEach((word, at) => word.classList.toggle("pointed", link.found.has(at)));
  };
  return [
    direct.length
      ? linkTable(direct, point)
      : element("p.quiet", {}, "No word is directly linked to the question."),
    indirect.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, `Weaker links (${indirect.length})`),
        linkTable(indirect, point),
      ),
    element("p.passage.quote", {}, passage),
  ];
}

export function whyOf(answer) {
  const about = answer.explanation;
  const effect = about.rules.length
    ? "steered the reader’s attention"
    : "chose this passage and count in the score";
  return [
    element("h2", {}, "Why this answer"),
    element("p.quiet", {}, `These links ${effect}. Choose one to find it below.`),
    linksAndPassage(about, about.context_starts, placeOf(answer).spans),
    about.attention && heatMaps(answer),
    element(
      "p.quiet",
      {},
      `Reader: ${answer.reader}. Rules: ${about.rules.map((one) => one.rule).join("; ") || "none"}.`,
    ),
  ];
}

export const linksAlone = (relations) => [
  element("h2", {}, "Linked words"),
  linksAndPassage(
    relations,
    relations.context_offsets.map(([start]) => start),
    [],
  ),
];
