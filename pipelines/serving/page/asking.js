// From a question to its answers. All that is shown is cleared when its source or question changes.
import { answerCards, nearCards, summary } from "./answers.js";
import { json } from "./api.js";
import { $, button, element, fill } from "./dom.js";
import { libraryPaper } from "./library.js";
import { placeOf } from "./places.js";
import { Task } from "./task.js";
import { Viewer } from "./viewer.js";
import { linksAlone, whyOf } from "./why.js";

const ANSWERS = 4;
const LINKED = 5000; // characters, when there is no reader

const task = new Task($("#asking .task"), $("#question"));
const viewer = new Viewer($("#asking .viewer"));
let source;

function clear() {
  fill($("#answers"));
  fill($("#why"));
}

/** Makes this the source of the next answers, and opens its paper. */
export function askSource(chosen) {
  source = chosen;
  const { paper, isTyped } = chosen;
  clear();
  viewer.close();
  task.stop();
  if (!paper || isTyped) return;
  task.run(`Reading ${paper.name}…`, async (signal) => {
    const { warning } = await paper.details(signal);
    viewer.show(paper);
    return warning
      ? `Read only part of ${paper.name}: ${warning}`
      : `Read ${paper.name}. Ask it a question.`;
  });
}

function ask(question, options = {}) {
  const { paper, missing } = source;
  clear();
  if (paper) viewer.unmark();
  else viewer.close();
  if (missing) return task.fail(missing);
  if (!/[\p{L}\p{N}]/u.test(question)) return task.fail("Type a question in words.");
  task.run(`Looking in ${paper?.name ?? "the library"}…`, async (signal) => {
    const body = { question, top: ANSWERS, explain: true, ...options };
    const request = (id) => json("ask", { body: { ...body, paper: id }, signal });
    try {
      return draw(question, await (paper ? paper.use(signal, request) : request()), paper, options);
    } catch (error) {
      if (error.status === 503 && paper) await drawLinks(question, paper, signal);
      throw error;
    }
  });
}

function draw(question, { answers, nearest }, paper, options) {
  const paperOf = (found) => paper ?? libraryPaper(found.paper, found.source);
  const nameOf = (found) => !paper && paperOf(found).name;
  const open = (found) => {
    viewer.show(paperOf(found), placeOf(found));
    fill($("#why"), found.explanation && whyOf(found));
  };
  const guess = () => {
    $("#question").focus();
    ask(question, { min_score: 0 });
  };
  const choose = (found) => {
    open(found);
    viewer.bringIntoView();
  };
  const cards = answers.length
    ? answerCards(answers, nameOf, choose)
    : nearCards(nearest, nameOf, choose);
  const canGuess = !answers.length && !("min_score" in options);
  fill(
    $("#answers"),
    element("h2", {}, question),
    cards,
    canGuess && button("", guess, "Show the best guess"),
  );
  const [first] = [...answers, ...nearest];
  if (first) open(first);
  else if (paper) viewer.show(paper);
  return summary(answers, nearest);
}

// With a graph alone there are still links to show.
async function drawLinks(question, paper, signal) {
  const context = (await paper.details(signal)).letters.slice(0, LINKED).join("");
  const relations = await json("relations", {
    query: { explain: true },
    body: { context, question },
    signal,
  });
  fill($("#answers"), element("h2", {}, question));
  fill($("#why"), linksAlone(relations));
}

$("#form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask($("#question").value.trim());
});
