import { call } from "./api.js";
import { $, element, notify } from "./dom.js";

const PAGE = 20;
let wanted = PAGE;

export async function showHistory(classes, onChange) {
  if (!$("history-panel").open) return;
  const { answers, total } = await call(`history?count=${wanted}`);
  const several = new Set(answers.map((answer) => answer.annotator)).size > 1;
  $("history").replaceChildren(...answers.map((answer) => entry(answer, classes, several, onChange)));
  $("older").hidden = total <= wanted;
  $("older").onclick = () => {
    wanted += 2 * PAGE;
    showHistory(classes, onChange);
  };
}

function entry({ query, label, text, annotator }, classes, named, onChange) {
  const labels = [...classes, null];
  const options = labels.map((name) => element("option", { selected: name === label }, name ?? "can’t tell"));
  const select = element("select", { ariaLabel: "Answer" }, ...options);
  select.onchange = () =>
    call("change", { query, label: labels[select.selectedIndex] }).then(onChange, (error) => notify(error.message));
  return element("li", {}, element("p", { dir: "auto" }, text), select, element("bdi", {}, named ? annotator : ""));
}
