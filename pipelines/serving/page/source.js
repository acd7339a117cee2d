// What is asked: the library, one of its papers, a file or a pasted text.
import { $, counted, element, fill } from "./dom.js";
import { libraryPaper, listing, shortName } from "./library.js";
import { Paper } from "./paper.js";

const EXAMPLE = {
  question: "What does the method use to find defective nodes?",
  text:
    "Wireless sensor nodes often fail because their batteries run down. We propose a clustering " +
    "protocol that reduces power consumption by rotating the cluster heads. The protocol detects " +
    "faulty nodes using heartbeat messages. Simulations show a longer network lifetime than with " +
    "two earlier schemes.",
};

// A source has a `paper`, or says what is `missing`, or is the whole library.
const SOURCES = {
  library() {
    const { value, title } = $("#shelf").selectedOptions[0];
    return value ? { paper: libraryPaper(value, title) } : {};
  },
  file: () => (file ? { paper: file } : { missing: "Choose a paper first." }),
  text() {
    const { value } = $("#text");
    if (!value.trim()) return { missing: "Paste some text first." };
    return { paper: Paper.ofText(value), isTyped: true };
  },
};

const example = $("#example"); // it is out of the page while a paper is open
let file;
let isChosen = false;
let listener;
let offered = ""; // the listing that is shown, as JSON
let isListing = false;

function choose(kind) {
  isChosen = true;
  $(`#sources [value=${kind}]`).checked = true;
  for (const part of document.querySelectorAll("[data-source]")) {
    part.hidden = part.dataset.source !== kind;
  }
  example.hidden = Boolean($("#text").value.trim()); // it would overwrite that text
  listener(SOURCES[kind]());
}

function chooseFile(chosen) {
  if (!chosen) return;
  file = Paper.ofFile(chosen);
  $("#file-name").textContent = chosen.name;
  $("#file").value = ""; // or choosing the same file again would be no change
  choose("file");
  $("#question").focus();
}

/** Calls `changed(source)` now, and whenever another thing is to be asked. */
export function watchSource(changed) {
  listener = changed;
  listener(SOURCES.file());
  $("#sources").addEventListener("change", (event) => choose(event.target.value));
  $("#shelf").addEventListener("change", () => choose("library"));
  for (const target of [window, $("#shelf")]) target.addEventListener("focus", offerLibrary);
  $("#text").addEventListener("input", () => choose("text"));
  example.addEventListener("click", tryExample);
  $("#file").addEventListener("change", (event) => chooseFile(event.target.files[0]));
  for (const name of ["dragover", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (name === "drop") chooseFile(event.dataTransfer.files[0]);
    });
  }
}

function tryExample() {
  $("#text").value = EXAMPLE.text;
  $("#question").value = EXAMPLE.question;
  choose("text");
  $("#question").focus();
  $("#form").requestSubmit();
}

/** Offers the service's library as it is now, if it has one. */
export async function offerLibrary() {
  if (isListing) return;
  isListing = true;
  // A service that fails here will fail the next question too, which says so.
  const files = await listing().catch(() => []);
  isListing = false;
  if (!files.length || JSON.stringify(files) === offered) return;
  offered = JSON.stringify(files);

  const before = $("#shelf").selectedOptions[0];
  listPapers(files.filter((file) => file.id && !file.copy_of));
  listSkipped(files.filter((file) => file.cause));
  const same = [...$("#shelf").options].find((option) => option.title === before?.title);
  $("#shelf").value = same?.value ?? "";
  $("#library-choice").hidden = $("#modes").hidden = false;
  const isOutdated = $("#sources [value=library]").checked && $("#shelf").value !== before?.value;
  if (!isChosen || isOutdated) choose("library");
}

function listPapers(papers) {
  const option = ({ id, source, title }) =>
    element("option", { value: id, title: source }, shortName(source), title && ` · ${title}`);
  const all = element(
    "option",
    { value: "" },
    `The whole library: ${counted(papers.length, "paper")}`,
  );
  fill($("#shelf"), all, papers.map(option));
}

function listSkipped(files) {
  const causes = files.map(({ source, cause }) => `${shortName(source)}: ${cause}`);
  fill($("#skipped summary"), `${counted(causes.length, "file")} could not be read`);
  fill(
    $("#skipped ul"),
    causes.map((cause) => element("li", {}, cause)),
  );
  $("#skipped").hidden = !causes.length;
}
