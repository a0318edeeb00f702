import { call, query } from "./api.js";
import { pickClass } from "./dialogs.js";
import { DocumentList, THINKING_MS, asLabel, items as itemCount } from "./documents.js";
import { $, button, element, number, quoted, redraw, write } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { session } from "./session.js";
import { revert, step } from "./steps.js";
import { titleOf } from "./themes.js";

const TYPING_MS = 250;
const [ADD, RULE_OUT] = ["Add it to all", "Rule it out for all"];
const form = $("filters");
const list = new DocumentList("browse", { onLoad, onChange: () => call("browse?count=1").then(showUndoable) });
let typing = null;

const filter = () => Object.fromEntries(new FormData(form));

export function showBrowse(values) {
  if (values.size) {
    form.reset();
    form.elements.theme.value = form.elements.like.value = ""; // A reset leaves hidden inputs as they are.
    $("themes").open = false;
    for (const [name, value] of values) if (form.elements[name]) form.elements[name].value = value;
  }
  const { theme, like } = filter();
  $("nearest").hidden = !like;
  $("narrowed").hidden = !(theme || like);
  write($("narrowed-text"), like ? "Like the first one, the nearest first." : `The theme ${quoted(titleOf(theme) ?? theme)}, the most typical first.`);
  if (theme || like) scrollTo(0, 0);
  attempt(() => call("themes/prepare", { body: {} }));
  return list.load(filter());
}

const isRemoval = ({ label, among }) => among?.length === 1 && !label.length;

function onLoad({ total, classes, annotators, undoable }) {
  offer(form.elements.label, classes);
  offer(form.elements.annotator, annotators);
  write($("browse-count"), total ? itemCount(total) : `No ${itemCount(1).slice(2)} matches.`);
  write($("bulk"), total > 1 ? `Label all ${number(total)}…` : "");
  showUndoable({ undoable });
}

function told({ person, label, among, count }) {
  if (person !== null) return `You took back what ${quoted(person)} said of ${itemCount(count)}.`;
  return isRemoval({ label, among }) ? `You ruled out ${asLabel(among)} for ${itemCount(count)}.` : `You gave ${itemCount(count)} ${asLabel(label)}.`;
}

function showUndoable({ undoable }) {
  const line = (change) => element("p", { className: "row" }, element("span", {}, told(change)), button("Undo", () => attempt(() => undo(change.entry))));
  $("last-labelling").replaceChildren(...undoable.map(line));
}

/** A choice that is gone stays on offer, so that the form says what the list shows. */
function offer(select, names) {
  const { value } = select;
  const options = [...new Set([...names, ...(value ? [value] : [])])];
  redraw(select, options, () => [new Option("Any", ""), ...options.map((name) => new Option(name, name))]);
  select.value = value;
}

const undo = (entry) => revert(entry).finally(() => list.load());

/** `saved` words the outcome, from the number of items that changed. */
async function changeAll(path, body, title, ok, saved) {
  try {
    const reply = await step(path, body, title, ok);
    if (reply) notify(reply.entry ? `Saved: ${saved(itemCount(reply.changed ?? 0))}.` : "They all were so already.", reply.entry && (() => undo(reply.entry)));
  } finally {
    await list.load();
  }
}

async function labelAll() {
  const { annotator: person } = filter();
  const { items, classes, seen } = await call(query("browse/all", filter()), { slowMs: THINKING_MS });
  const [documents, hasTags] = [itemCount(items.length), session.about.multi_label];
  const picked = await pickClass(hasTags ? `Add or rule out a tag on ${documents}` : `Label ${documents} as`, classes, { none: (person || !hasTags) && "No label" });
  if (!picked) return;
  const { label } = picked;
  if (label === null && person) return changeAll("withdraw", { items, person }, `Take back the labels of ${quoted(person)}?`, "Take them back", () => "they are taken back");
  if (hasTags) return tagAll(label, items, seen);
  return changeAll("label", { items, label, seen }, `Give ${documents} ${asLabel(label)}?`, "Label them", (changed) => `${changed} got ${asLabel(label)}`);
}

/** One tag at a time, so that each item keeps its others. */
async function tagAll(tag, items, seen) {
  const picked = await pickClass(`${asLabel(tag)}, on ${itemCount(items.length)}. Their other tags stay.`, [ADD, RULE_OUT]);
  if (!picked) return;
  const [label, done] = picked.label === ADD ? [[tag], "added to"] : [[], "ruled out for"];
  return changeAll("label", { items, label, among: [tag], seen }, `${picked.label}?`, "Label them", (changed) => `${asLabel(tag)} is ${done} ${changed}`);
}

function search(delay) {
  clearTimeout(typing);
  $("bulk").hidden = true; // Its count belongs to the last search.
  write($("browse-count"), "Searching…");
  typing = setTimeout(() => attempt(() => list.load(filter())), delay);
}

form.oninput = (event) => search(event.target.name === "text" ? TYPING_MS : 0);
form.onsubmit = (event) => {
  event.preventDefault();
  search(0);
};
$("widen").onclick = () => location.assign("#browse?text=");
$("bulk").onclick = () => attempt(labelAll);
