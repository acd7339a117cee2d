// Light or dark: as the system is, until the reader chooses.
import { $ } from "./dom.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (localStorage.theme ? localStorage.theme === "dark" : system.matches);

function apply() {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  $("#theme").ariaPressed = isDark();
}

$("#theme").addEventListener("click", () => {
  localStorage.theme = isDark() ? "light" : "dark";
  apply();
});
system.addEventListener("change", apply);
apply();
