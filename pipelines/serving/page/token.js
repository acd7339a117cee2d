// The service's token: asked for when a request is refused, and kept as long as the tab.
import { $ } from "./dom.js";

const WRONG = "That token is wrong. Check it, and enter it again.";
let entered = Promise.withResolvers();

export const token = () => sessionStorage.token;

/** Resolves when there is another token to try than the one that was refused. */
export async function otherToken(refused) {
  if (token() !== refused) return;
  $("#access").hidden = false;
  $("#refusal").textContent = refused ? WRONG : "This service needs its token. Enter it to go on.";
  $("#token").focus();
  $("#token").select();
  await entered.promise;
}

$("#access").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = $("#token").value.trim();
  // No service has such a token, and a header could not carry it.
  if (!/^[ -~]+$/.test(typed)) {
    $("#refusal").textContent = `${WRONG} A token has only Latin letters, digits and signs.`;
    return;
  }
  sessionStorage.token = typed;
  $("#access").hidden = true;
  $("#refusal").textContent = "";
  $("main").querySelector(".desk:not([hidden]) :is(#question, #questions)").focus();
  entered.resolve();
  entered = Promise.withResolvers();
});
