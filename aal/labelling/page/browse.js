import { call, query } from "./api.js";
import { confirm, pickClass } from "./dialogs.js";
import { DocumentList, THINKING_MS, asLabel, items as itemCount } from "./documents.js";
import { $, button, element, number, redraw, write } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { send } from "./outbox.js";
import { session } from "./session.js";

const TYPING_MS = 250;
const [ADD, RULE_OUT] = ["Add it to all", "Rule it out for all"];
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

const isRemoval = ({ label, among }) => among?.length === 1 && !label.length;

function onLoad({ total, classes, annotators, last_labelling: last }) {
  offer(form.elements.label, classes);
  offer(form.elements.annotator, annotators);
  write($("browse-count"), total ? itemCount(total) : `No ${itemCount(1).slice(2)} matches.`);
  write($("bulk"), total > 1 ? `Label all ${number(total)}…` : "");
  $("last-labelling").hidden = !last;
  if (!last) return;
  const text = isRemoval(last)
    ? `Your last change here ruled out ${asLabel(last.among)} for ${itemCount(last.count)}.`
    : `Your last change here gave ${itemCount(last.count)} ${asLabel(last.label)}.`;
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
  const documents = itemCount(items.length);
  if (session.about.multi_label) return tagAll({ items, counts, classes, seen }, documents);
  const picked = await pickClass(`Label ${documents} as`, classes, { none: "No label" });
  if (!picked) return;
  const { label } = picked;
  const replaced = counts.reduce((sum, count, place) => sum + (classes[place] === label ? 0 : count), 0);
  const loss = replaced ? `This replaces another label on ${number(replaced)} of them.` : "None of them has another label.";
  if (!(await confirm(`Give ${documents} ${asLabel(label)}?`, `${loss} You can undo it.`, "Label them"))) return;
  const { entry, changed } = await send("label", { items, label, seen });
  const rest = changed < items.length ? " The rest had it already, or were just labelled by someone else." : "";
  notify(`Saved: ${itemCount(changed)} got ${asLabel(label)}.${rest}`, entry && (() => revert(entry)));
  await list.load();
}

/** One tag at a time, so that each item keeps its others. */
async function tagAll({ items, counts, classes, seen }, documents) {
  const tag = (await pickClass(`Add or rule out a tag on ${documents}`, classes))?.label;
  if (tag === undefined) return;
  const title = `${number(counts[classes.indexOf(tag)])} of them have ${asLabel(tag)}. Their other tags stay, and you can undo it.`;
  const picked = await pickClass(title, [ADD, RULE_OUT]);
  if (!picked) return;
  const { entry, changed } = await send("label", { items, label: picked.label === ADD ? [tag] : [], among: [tag], seen });
  notify(`Saved: ${asLabel(tag)} is ${picked.label === ADD ? "added to" : "ruled out for"} ${itemCount(changed)}.`, entry && (() => revert(entry)));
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
