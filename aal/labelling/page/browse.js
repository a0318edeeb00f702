import { call, query } from "./api.js";
import { confirm, pickClass } from "./dialogs.js";
import { DocumentList, THINKING_MS, asLabel } from "./documents.js";
import { $, button, counted, element, number, redraw, write } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { send } from "./outbox.js";

const TYPING_MS = 250;
const form = $("filters");
const list = new DocumentList("browse", { onLoad, onChange: () => ($("last-labelling").hidden = true) });
let typing = null;

const filter = () => Object.fromEntries(new FormData(form));

export function showBrowse(values) {
  if (values.size) {
    form.reset();
    for (const [name, value] of values) if (form.elements[name]) form.elements[name].value = value;
  }
  return list.load(filter());
}

function onLoad({ total, classes, annotators, last_labelling: last }) {
  offer(form.elements.label, classes);
  offer(form.elements.annotator, annotators);
  write($("browse-count"), total ? counted(total, "document") : "No document matches.");
  write($("bulk"), total > 1 ? `Label all ${number(total)}…` : "");
  $("last-labelling").hidden = !last;
  if (!last) return;
  const text = `Your last change here gave ${counted(last.count, "document")} ${asLabel(last.label)}.`;
  $("last-labelling").replaceChildren(element("span", {}, text), button("Undo", () => attempt(() => revert(last.entry))));
}

/** A choice that is gone stays on offer, so that the form says what the list shows. */
function offer(select, names) {
  const { value } = select;
  const options = [...new Set([...names, ...(value ? [value] : [])])];
  redraw(select, options, () => [new Option("Any", ""), ...options.map((name) => new Option(name, name))]);
  select.value = value;
}

async function revert(entry) {
  await send("revert", { entry });
  notify("Undone.");
  await list.load();
}

async function labelAll() {
  const { items, counts, classes, seen } = await call(query("browse/all", filter()), { slowMs: THINKING_MS });
  const documents = counted(items.length, "document");
  const picked = await pickClass(`Label ${documents} as`, classes, { none: "No label" });
  if (!picked) return;
  const { label } = picked;
  const replaced = counts.reduce((sum, count, place) => sum + (classes[place] === label ? 0 : count), 0);
  const loss = replaced ? `This replaces another label on ${number(replaced)} of them.` : "None of them has another label.";
  if (!(await confirm(`Give ${documents} ${asLabel(label)}?`, `${loss} You can undo it.`, "Label them"))) return;
  const { entry, changed } = await send("label", { items, label, seen });
  const rest = changed < items.length ? " The rest had it already, or were just labelled by someone else." : "";
  notify(`Saved: ${counted(changed, "document")} got ${asLabel(label)}.${rest}`, entry && (() => revert(entry)));
  await list.load();
}

function search(delay) {
  clearTimeout(typing);
  $("bulk").hidden = true; // Its count belongs to the last search.
  write($("browse-count"), "Searching…");
  typing = setTimeout(() => attempt(() => list.load(filter())), delay);
}

form.oninput = (event) => search(event.target.name === "text" ? TYPING_MS : 0);
form.onsubmit = (event) => (event.preventDefault(), search(0));
$("bulk").onclick = () => attempt(labelAll);
