// Answers and near passages as cards. Pressing one opens it in its paper.
import { button, counted, element, press } from "./dom.js";
import { marked, placeOf } from "./places.js";

const LEVELS = [
  { from: 0.6, name: "likely", words: "Likely" },
  { from: 0.3, name: "possible", words: "Possible" },
  { from: 0, name: "guess", words: "A guess" },
];

const levelOf = (score) => LEVELS.find((level) => score >= level.from);
const inWords = (score) => `${levelOf(score).words}, ${Math.round(100 * score)}%`;

/** How sure an answer is, as a bar and in words. */
export function sureness(score) {
  const bar = element("span.bar");
  bar.style.setProperty("--share", score);
  return element(`span.sureness.${levelOf(score).name}`, {}, bar, inWords(score));
}

function where(found, name) {
  const parts = [name, `page ${found.page}`, found.section.split(" > ").at(-1)];
  return element("span.where", {}, parts.filter(Boolean).join(" · "));
}

function statement({ kind, answer, items }) {
  if (kind === "list") return items.map((item) => element("span.item", {}, item.text, " "));
  return { yes: "Yes", no: "No" }[kind] ?? answer;
}

function evidence(answer) {
  const isVerdict = ["yes", "no"].includes(answer.kind);
  const place = { ...placeOf(answer), ...(isVerdict && { spans: [] }) };
  return element(
    "span.evidence",
    {},
    isVerdict &&
      element("span.caution", {}, "A yes or no is often wrong. Judge by this sentence: "),
    element("span.quote", {}, marked([...answer.sentence], answer.sentence_start, place)),
  );
}

function cards(findings, open, content) {
  const list = element("ol.cards");
  for (const found of findings) {
    const choose = () => {
      press(card, list);
      open(found);
    };
    const card = button(".card", choose, content(found));
    card.ariaPressed = found === findings[0];
    list.append(element("li", {}, card));
  }
  return list;
}

export const answerCards = (answers, nameOf, open) =>
  cards(answers, open, (answer) => [
    element("strong.statement", {}, statement(answer)),
    sureness(answer.score),
    where(answer, nameOf(answer)),
    evidence(answer),
  ]);

export const nearCards = (passages, nameOf, open) => [
  element("p.statement.none", {}, "No answer found"),
  passages.length > 0 &&
    element("p.quiet", {}, "These passages come nearest, but are not answers."),
  cards(passages, open, (near) => [
    where(near, nameOf(near)),
    element("span.quote.near", {}, near.text),
  ]),
];

/** What a screen reader says of a result. */
export function summary([best, ...others], nearest) {
  const words = best
    ? `Answer: ${best.answer}. ${inWords(best.score)}. Page ${best.page}. ${counted(others.length, "other answer")}.`
    : `No answer found. ${counted(nearest.length, "near passage")}.`;
  return element("span.unseen", {}, words);
}
