// Papers and questions reach the page only as text nodes, so their markup stays text.
const $ = (id) => document.getElementById(id);
const FAINTEST_LINK = 0.1;
let latest = 0;
let opened = {}; // the PDF whose text was put in the box, which alone knows its pages

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function post(path, body, type = "application/json") {
  const headers = { "Content-Type": type };
  if ($("token").value) headers.Authorization = `Bearer ${$("token").value}`;
  const reply = await fetch(`v1/${path}`, { method: "POST", headers, body }).catch(() => {
    throw new Error("The service does not answer. Is `nsqa serve` still running?");
  });
  if (reply.ok) return reply.json();
  if (reply.status === 401) {
    $("token-row").hidden = false;
    $("token").focus();
    throw new Error("Enter this service's token, then ask again.");
  }
  const { detail } = await reply.json().catch(() => ({ detail: reply.statusText }));
  throw Object.assign(new Error(detail), { status: reply.status });
}

// `work` resolves to a function that draws its result, unless a later request has begun.
async function waiting(message, work) {
  const turn = ++latest;
  $("status").textContent = message;
  $("error").textContent = "";
  $("result").hidden = true;
  $("form").ariaBusy = "true";
  const draw = await work().catch((error) => () => ($("error").textContent = error.message));
  if (turn !== latest) return;
  $("status").textContent = "";
  $("form").ariaBusy = "false";
  draw();
}

// One side's tokens, each coloured by its strongest link.
function coloured(about, side, other) {
  const links = Map.groupBy(about.pairs.filter((p) => p.weight >= FAINTEST_LINK), (p) => p[side]);
  return about[`${side}_tokens`].map((token, at) => {
    const found = links.get(at)?.sort((a, b) => b.weight - a.weight);
    if (!found) return token;
    const title = found.map((p) => `${p.relation}: ${about[`${other}_tokens`][p[other]]}`);
    const span = element("span", { title: [...new Set(title)].join("\n") }, token);
    span.dataset.relation = found[0].relation;
    return span;
  });
}

function showLinks(about, starts, answer) {
  const mark = element("mark");
  $("passage").replaceChildren();
  let end = starts[0];
  coloured(about, "context", "question").forEach((token, at) => {
    const isAnswer = answer && starts[at] >= answer.start && starts[at] < answer.end;
    const space = starts[at] > end ? " " : "";
    end = starts[at] + [...about.context_tokens[at]].length; // offsets count code points
    if (!isAnswer) $("passage").append(space, token);
    else if (mark.isConnected) mark.append(space, token);
    else $("passage").append(space, mark), mark.append(token);
  });
  $("asked").replaceChildren(...coloured(about, "question", "context").flatMap((t) => [t, " "]));
  const shown = document.querySelectorAll("#passage [data-relation], #asked [data-relation]");
  $("legend").replaceChildren();
  for (const name of new Set([...shown].map((span) => span.dataset.relation))) {
    $("legend").appendChild(element("li", {}, name.replace("_", " "))).dataset.relation = name;
  }
  $("attention").hidden = !about.attention;
  $("result").hidden = false;
}

function heatMap(title, values, about, rows) {
  const head = about.question_tokens.map((t) => element("th", { scope: "col" }, element("span", {}, t)));
  const body = rows.map((at) => {
    const cells = values[at].map((value) => {
      const cell = element("td", { title: value.toFixed(2) });
      cell.style.background = `rgb(29 78 216 / ${value})`;
      return cell;
    });
    return element("tr", {}, element("th", { scope: "row" }, about.context_tokens[at]), ...cells);
  });
  const top = element("tr", {}, element("th"), ...head);
  return element("table", {}, element("caption", {}, title.replace("_", " ")), top, ...body);
}

function showAnswer(answer) {
  if (!answer) return ($("status").textContent = "Nothing in the text fits the question.");
  const about = answer.explanation;
  $("answer").textContent = answer.answer;
  $("about").textContent = `Score ${answer.score.toFixed(2)}, page ${answer.page}, read by ${answer.reader}`;
  showLinks(about, about.context_starts, answer);
  if (!about.attention) return;
  const end = answer.sentence_start + [...answer.sentence].length;
  const rows = about.context_starts.flatMap((s, at) => (s >= answer.sentence_start && s < end ? [at] : []));
  $("rules").textContent = `Rules: ${about.rules.map((rule) => rule.rule).join("; ") || "none"}`;
  $("maps").replaceChildren(...Object.entries(about.attention).map((map) => heatMap(...map, about, rows)));
}

async function ask() {
  const [text, question] = [$("text").value, $("question").value];
  try {
    const query = new URLSearchParams({ question, explain: true });
    const [answer] = await (text === opened.text
      ? post(`pdf/answers?${query}`, opened.file, "application/pdf")
      : post("answers", JSON.stringify({ text, question, explain: true })));
    return () => showAnswer(answer);
  } catch (error) {
    if (error.status !== 503) throw error;
    // With a graph alone there are still links to show.
    const about = await post("relations", JSON.stringify({ context: text.slice(0, 20000).toWellFormed(), question }));
    return () => {
      $("answer").textContent = "Links only";
      $("about").textContent = error.message;
      showLinks(about, about.context_offsets.map(([start]) => start));
    };
  }
}

function open(file) {
  if (!file) return;
  waiting(`Reading ${file.name}…`, async () => {
    const { text } = await post("pdf/text", file, "application/pdf");
    return () => {
      $("text").value = text;
      opened = { file, text: $("text").value };
      $("status").textContent = `Read ${file.name}. Now ask a question.`;
      $("question").select();
      $("question").focus();
    };
  });
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  waiting("Reading…", ask);
});
$("file").addEventListener("change", () => open($("file").files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
