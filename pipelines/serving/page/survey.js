// A survey of the library: a row for each paper, a column for each question.
import { sureness } from "./answers.js";
import { Problem, blob, lines } from "./api.js";
import { $, button, counted, element, fill, press } from "./dom.js";
import { libraryPaper, listing, shortName } from "./library.js";
import { NOWHERE, placeOf } from "./places.js";
import { Task } from "./task.js";
import { Viewer } from "./viewer.js";

const MOST_QUESTIONS = 50;
const LONGEST_QUESTION = 2000;

const task = new Task($("#surveying .task"), $("#questions"));
const viewer = new Viewer($("#surveying .viewer"));
let rows = []; // of whole papers: in a file, a cell that was not reached would mean no answer

function questionsTyped() {
  const typed = $("#questions")
    .value.toWellFormed()
    .split("\n")
    .map((line) => line.trim());
  const questions = [...new Set(typed.filter((line) => /[\p{L}\p{N}]/u.test(line)))];
  if (!questions.length) throw new Problem("Type a question on each line.");
  if (questions.length > MOST_QUESTIONS)
    throw new Problem(`Ask ${MOST_QUESTIONS} questions at most.`);
  if (questions.some((question) => question.length > LONGEST_QUESTION)) {
    throw new Problem(`A question may have ${counted(LONGEST_QUESTION, "character")}. Shorten it.`);
  }
  return questions;
}

function opener(row, name, place, ...content) {
  const open = () => {
    press(choice, $("#table"));
    viewer.show(libraryPaper(row.paper, row.source), place);
    viewer.bringIntoView();
  };
  const choice = button(name, open, content);
  choice.ariaPressed = false;
  return choice;
}

function finding(row) {
  if (row.answer === null) {
    const { note, nearest_page: page } = row;
    return [
      element("p.quiet", {}, note.startsWith("not ") ? note : "No answer"),
      page && opener(row, ".plain", { ...NOWHERE, page }, `Nearest: page ${page}`),
    ];
  }
  const about = element(
    "span.about",
    {},
    sureness(row.score),
    element("span.where", {}, `page ${row.page}`),
  );
  return opener(row, ".card", placeOf(row), element("span.quote.near", {}, row.answer), about);
}

/** Draws an empty table, and returns a function that enters a row of the survey in it. */
function startTable(questions, files) {
  const titles = new Map(files.map((file) => [file.source, file.title]));
  const head = ["Paper", ...questions].map((name) => element("th", { scope: "col" }, name));
  const body = element("tbody");
  const lineOf = new Map();
  fill($("#table"), element("table", {}, element("thead", {}, element("tr", {}, head)), body));
  return (row) => {
    if (!lineOf.has(row.source)) {
      const name = element(
        "th",
        { scope: "row" },
        element("span.near", {}, titles.get(row.source)),
        element("span.where", {}, shortName(row.source)),
      );
      lineOf.set(
        row.source,
        body.appendChild(
          element(
            "tr",
            {},
            name,
            questions.map(() => element("td")),
          ),
        ),
      );
    }
    fill(lineOf.get(row.source).cells[1 + questions.indexOf(row.question)], finding(row));
    $("#table").hidden = false;
  };
}

export function surveyLibrary(event) {
  event.preventDefault();
  const progress = element("progress", { ariaLabel: "Share done" });
  task.run(["Asking each paper… ", progress], async (signal) => {
    const questions = questionsTyped();
    rows = [];
    $("#table").hidden = $("#downloads").hidden = true;
    viewer.close();
    const files = await listing(signal);
    const enter = startTable(questions, files);
    progress.max = questions.length * files.length;
    const unfinished = [];
    for await (const row of lines("survey", { body: { questions }, signal })) {
      if (row.detail) throw new Problem(row.detail);
      enter(row);
      progress.value += 1;
      if (unfinished.push(row) === questions.length) rows.push(...unfinished.splice(0));
      $("#downloads").hidden = !rows.length;
    }
    const answered = rows.filter((row) => row.answer !== null).length;
    return `Done: ${counted(answered, "answer")} in ${counted(rows.length, "cell")}.`;
  });
}

// The service writes the file, so that its cells are made safe for spreadsheets in one place.
const saving = new Task($("#saving"), $("#questions"));
$("#downloads").addEventListener("click", ({ target }) => {
  if (!target.value) return;
  saving.run("Writing the table…", async (signal) => {
    const table = await blob("survey/table", {
      body: { rows, wide: target.value === "wide" },
      signal,
    });
    const href = URL.createObjectURL(table);
    element("a", { href, download: "survey.csv" }).click();
    URL.revokeObjectURL(href);
  });
});
