// A list of documents, each with its label, its earlier answers and its notes.

import { call, query } from "./api.js";
import { askForNote, pickClass, pickTags, show } from "./dialogs.js";
import { $, button, cells, className, counted, element, fields, quoted } from "./dom.js";
import { marked } from "./highlight.js";
import { attempt, notify } from "./notices.js";
import { send } from "./outbox.js";
import { THUMBNAIL, openPhoto, showPhoto } from "./photos.js";
import { session } from "./session.js";

const PAGE = 20;
const LONGEST_CELL = 320;
export const THINKING_MS = 40000; // The model may have to look at every label first.

const NOUNS = { text: "document", photo: "photo" };

export const items = (count) => counted(count, NOUNS[session.about.kind] ?? "row");

export function asLabel(label) {
  if (!Array.isArray(label)) return label === null ? "no label" : quoted(label);
  return label.map(quoted).join(", ") || "no tag";
}

export class DocumentList {
  #filter = {};
  #turn = 0;
  #listed = new Set();

  /** `name` starts the ids of its parts. `onLoad` gets each reply, and `onChange` is told of each stored change. */
  constructor(name, { onLoad, onChange = () => {}, quickChoices = () => [], decides = false }) {
    Object.assign(this, { list: $(`${name}-list`), more: $(`${name}-more`), onLoad, onChange, quickChoices, decides });
    this.more.onclick = () => attempt(() => this.#fetch(this.#listed.size + PAGE, true));
  }

  load(filter = this.#filter) {
    this.#filter = filter;
    return this.#fetch(PAGE, false);
  }

  /** Changes move documents in and out of a list, so "more" reads from the top and adds those that it lacks. */
  async #fetch(count, isMore) {
    const turn = ++this.#turn;
    this.list.ariaBusy = "true";
    const slowMs = ["differs", "suspects", "doubts"].includes(this.#filter.only) || this.#filter.like ? THINKING_MS : undefined;
    const reply = await call(query("browse", { ...this.#filter, count }), { slowMs });
    if (turn !== this.#turn) return;
    if (!isMore) {
      this.list.replaceChildren();
      this.#listed.clear();
    }
    for (const entry of reply.documents.filter(({ item }) => !this.#listed.has(item))) {
      this.#listed.add(entry.item);
      this.list.append(this.#draw(element("li"), { ...entry, seen: reply.seen, classes: reply.classes }));
    }
    this.more.hidden = reply.total <= count;
    this.list.ariaBusy = "false";
    this.onLoad(reply);
  }

  #draw(holder, entry, isSettled = false) {
    const act = (action) => () => attempt(action);
    const refresh = async (isSettled) => {
      const hadFocus = holder.contains(document.activeElement);
      this.#draw(holder, { ...(await call(query("document", { item: entry.item }))), text: entry.text }, isSettled);
      if (hadFocus) holder.querySelector(".label").focus({ preventScroll: true });
      this.onChange();
    };
    const relabel = async (label, among) => {
      holder.querySelector(".by").textContent = `Saving ${asLabel(label)}…`;
      try {
        const { entry: number } = await send("label", { items: [entry.item], label, among, seen: entry.seen, decides: this.decides });
        notify(`Saved: ${asLabel(label)}.`, () => send("revert", { entry: number }).then(() => refresh(false)));
      } catch (error) {
        await refresh(false);
        throw error;
      }
      await refresh(true);
    };
    const pick = async () => {
      const options = { none: entry.label !== null && "No label" };
      const picked = await (session.about.multi_label
        ? pickTags("Choose its tags", entry.classes, entry.label ?? [], options)
        : pickClass("Choose its label", entry.classes, options));
      if (picked) await relabel(picked.label, picked.among);
    };
    const note = async () => {
      const noted = await askForNote(Object.fromEntries(entry.notes)[session.annotator] ?? "", entry.flagged);
      if (noted) await send("note", { item: entry.item, ...noted }).then(() => refresh(isSettled));
    };
    const quick = isSettled ? [] : this.quickChoices(entry).map(([text, label]) => button(text, act(() => relabel(label, entry.among))));
    const controls = [
      button(className(Array.isArray(entry.label) ? entry.label.join(", ") || "None applies" : (entry.label ?? "Label it")), act(pick), { className: entry.label === null ? "label" : "label given", title: "Change the label" }),
      element("span", { className: "by" }, origin(entry)),
      ...quick,
      entry.is_cut && button("Read it all", act(() => openWhole(entry.item)), { className: "quiet" }),
      element("a", { className: "button quiet", href: `#browse?like=${entry.item}` }, "More like this"),
      button(entry.flagged ? "Flagged" : "Note", act(note), { className: entry.flagged ? "flagged" : "quiet" }),
    ];
    const parts = [
      preview(entry),
      entry.fields.length > 0 && element("dl", { className: "fields" }, ...fields(entry.fields)),
      element("div", { className: "row" }, ...controls),
      history(entry),
      why(entry),
    ];
    holder.replaceChildren(...parts.filter(Boolean));
    return holder;
  }
}

export function preview({ item, text, row }) {
  if (row) return element("dl", { className: "fields" }, ...cells(row.map(([name, value]) => [name, value.length > LONGEST_CELL ? `${value.slice(0, LONGEST_CELL)} …` : value]), marked));
  if (session.about.kind !== "photo") return element("p", { className: "prose" }, ...marked(text));
  const holder = button(null, () => attempt(() => openPhoto(item)), { className: "photo", ariaLabel: `Enlarge photo ${item + 1}` });
  showPhoto(holder, item, THUMBNAIL);
  return holder;
}

/** It is about the class that the model expects, where that is known, since the question is then why. */
function why({ item, label, opinion }) {
  const lines = element("ul", { className: "history" });
  const ontoggle = () =>
    attempt(async () => {
      if (lines.childElementCount) return;
      lines.append(element("li", {}, "The model is looking…"));
      const reply = await call(query("why", { item, label: [opinion ?? label].flat()[0] ?? "" }), { slowMs: THINKING_MS });
      const parts = session.about.kind === "text" ? "Words" : "Columns";
      lines.replaceChildren(
        ...(reply.words.length ? [element("li", {}, `${parts} that weigh most for ${asLabel(reply.label)}: ${reply.words.map(quoted).join(", ")}`)] : []),
        element("li", {}, reply.similar.length ? "The most similar with a label:" : "No other row has a label yet."),
        ...reply.similar.map((it) => element("li", { className: "similar" }, element("strong", {}, asLabel(it.label)), preview(it))),
      );
    });
  return element("details", { className: "why", ontoggle }, element("summary", {}, "Why this class"), lines);
}

function origin({ label, by, is_decided: isDecided }) {
  if (label === null) return "";
  return by.length ? `${isDecided ? "decided " : ""}by ${by.join(", ")}` : "from the file";
}

function history({ label, among, classes, said, notes, opinion, suggested, suggested_by: model, guessers }) {
  const open = among ? classes.filter((name) => !among.includes(name)) : [];
  const lines = [
    open.length > 0 && `Not known yet: ${open.length > 5 ? counted(open.length, "other tag") : asLabel(open)}`,
    ...(said.length > 1 || label === null ? said.map(statement) : []),
    guessers.length > 0 && `No better than a guess, and not counted: the answer of ${guessers.join(", ")}`,
    opinion !== null && label !== null && asLabel(opinion) !== asLabel(label) && `The model expects ${asLabel(opinion)}`,
    suggested !== null && `Model-labelled ${model ? `by ${quoted(model)}` : "in the file"}: ${quoted(suggested)}`,
    ...notes.map(([annotator, text]) => `Note by ${annotator}: \u2068${text}\u2069`),
  ].filter(Boolean);
  return lines.length > 0 && element("ul", { className: "history" }, ...lines.map((line) => element("li", {}, line)));
}

function statement({ annotator, label, among, kind, view, size }) {
  if (kind === "file") return `The file: ${asLabel(label)}`;
  if (among?.length === 1 && kind !== "vote") return `${annotator} ${label.length ? "added" : "ruled out"} ${asLabel(among)}`;
  if (kind !== "vote") return `${annotator} set ${asLabel(label)}${kind === "bulk" ? ", with many others" : ""}`;
  const seen = view && view !== "whole" ? `, on ${counted(size, "word")}` : "";
  return `${annotator} answered ${label === null ? "“can’t tell”" : asLabel(label)}${seen}`;
}

async function openWhole(item) {
  const { whole } = await call(query("document", { item }));
  await show("The whole document", [element("p", { className: "prose whole", tabIndex: 0 }, ...marked(whole))], { cancel: "Close" });
}
