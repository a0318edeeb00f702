// The card of the question screen.

import { $, cells, counted, element, fields, redraw, write } from "./dom.js";
import { marked } from "./highlight.js";
import { citation } from "./papers.js";
import { CARD, showPhoto, unzoom, zoomable } from "./photos.js";
import { session } from "./session.js";

const LONG = 450;
const LINES_KEPT = 2;
const PADDING = 20; // Pixels.
const EXTENTS = { first: "First", sentences: "First", last: "Last", ends: "Both ends:", passage: "Chosen passage:" };

let shown = { query: null, text: "" };

let loading = null;

zoomable($("photo"));

/** Nobody can have looked at a photo before it is there. */
export const isLoading = () => loading !== null;

export function showQuestion(question, onLoad) {
  const { query, text, view, size, row, item } = question;
  if (text === null) return;
  const isPhoto = session.about.kind === "photo";
  for (const [id, isUsed] of Object.entries({ snippet: !row && !isPhoto, row, photo: isPhoto })) $(id).hidden = !isUsed;
  const words = session.about.highlight;
  if (row) redraw($("row"), [query, row, words], () => cells(row, marked));
  if (query !== shown.query) $("row").scrollTop = 0;
  if (isPhoto && query !== shown.query) {
    unzoom($("photo"));
    const own = showPhoto($("photo"), item, CARD).then(() => {
      if (loading !== own) return;
      loading = null;
      onLoad();
    });
    loading = own;
  }
  $("cut-before").hidden = !question.cut_before;
  $("cut-after").hidden = !question.cut_after;
  write($("extent"), row || isPhoto ? "" : view === "whole" ? "Shown whole" : `${EXTENTS[view] ?? ""} ${counted(size, "word")}`);
  redraw($("fields"), question.fields, () => fields(question.fields));
  $("fields").hidden = !question.fields.length;
  const rest = withoutTitle(question);
  if (query !== shown.query || rest !== shown.text || `${words}` !== shown.words) showText(rest, query === shown.query && rest !== shown.text ? shown.text : "");
  shown = { query, text: rest, words: `${words}` };
  showWhetherMoreIsBelow();
}

/** A paper's title is set apart, if the snippet has all of it. Returns the rest. */
function withoutTitle({ text, paper }) {
  const title = paper && text.startsWith(paper.title) ? paper.title : "";
  $("paper").hidden = !paper;
  if (!paper) return text;
  redraw($("paper-title"), [title, session.about.highlight], () => marked(title));
  $("paper-title").hidden = !title;
  redraw($("citation"), paper, () => citation(paper));
  return text.slice(title.length).trimStart();
}

/** A phone shows no scroll bar, and a cut can fall between two lines. */
function showWhetherMoreIsBelow() {
  $("below").hidden = ![$("snippet"), $("row"), $("fields")].some((it) => it.scrollHeight - it.scrollTop - it.clientHeight > PADDING);
}

$("card").addEventListener("scroll", showWhetherMoreIsBelow, true);
new ResizeObserver(showWhetherMoreIsBelow).observe($("card"));

/** What was read before "show more" is dimmed, and its last lines stay in view. */
function showText(text, before) {
  const snippet = $("snippet");
  let same = 0;
  while (same < before.length && before[same] === text[same]) same++;
  if (same < before.length) same = Math.max(0, text.lastIndexOf(" ", same));
  const read = element("span", { className: "read" }, ...marked(text.slice(0, same)));
  $("text").replaceChildren(read, ...marked(text.slice(same)));
  snippet.classList.toggle("long", text.length > LONG || !$("paper").hidden);
  snippet.scrollTop = 0;
  const kept = (LINES_KEPT + 0.5) * parseFloat(getComputedStyle(snippet).lineHeight);
  if (same) snippet.scrollTop = read.getBoundingClientRect().bottom - snippet.getBoundingClientRect().top - kept;
}

/** A message covers the snippet, so that nothing can be read while the clock stands still. */
export function showMessage(message) {
  $("card").classList.toggle("covered", Boolean(message));
  $("message").hidden = !message;
  write($("message-title"), message?.title ?? "");
  write($("message-text"), message?.text ?? "");
  write($("offer"), message?.offer ?? "");
  $("resume").hidden = !message?.resumable;
}
