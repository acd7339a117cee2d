// Puts the page together. Each module that it imports has one job.
import { askSource } from "./asking.js";
import { $ } from "./dom.js";
import { offerLibrary, watchSource } from "./source.js";
import { surveyLibrary } from "./survey.js";
import "./theme.js";

function showMode(mode) {
  $(`#modes [value=${mode}]`).checked = true;
  for (const desk of document.querySelectorAll(".desk")) desk.hidden = desk.id !== mode;
}

watchSource((source) => {
  if ($("#sources [value=file]").checked) showMode("asking"); // a file may be dropped on the survey
  askSource(source);
});
$("#modes").addEventListener("change", (event) => showMode(event.target.value));
$("#survey").addEventListener("submit", surveyLibrary);
offerLibrary();
