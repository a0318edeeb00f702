// The question screen.

import { call } from "./api.js";
import { endSearch, showChoices } from "./choices.js";
import { Clock, face } from "./clock.js";
import { askFor, askForNote, askForReason } from "./dialogs.js";
import { $, counted, number, write } from "./dom.js";
import { listenToKeys } from "./keyboard.js";
import { attempt, notify } from "./notices.js";
import { flush, send } from "./outbox.js";
import { showProgress } from "./progress.js";
import { isLoading, showMessage, showQuestion } from "./question.js";
import { recall, remember, session } from "./session.js";
import { ticked, toggle } from "./ticks.js";

const PROGRESS_MS = 5000;
const LIVE_MS = 1000;
const UNREAD_MS = 200; // Nobody reads a question in less, so such an answer was meant for the one before.

const clock = new Clock();
const state = { question: null, progress: null, isBusy: false, isFresh: false, isPolling: false };

const isOutOfTime = () => state.progress?.seconds_left === 0 && recall("overtime") !== state.progress.budget;

function message() {
  const { question } = state;
  if (!question || !state.progress) return { title: "Loading…" };
  if (question.query === null) return lastScreen(question);
  if (recall("paused")) return { title: "Paused", text: "The clock has stopped.", resumable: true };
  if (isOutOfTime()) {
    const text = `Every answer is saved. ${stillUnlabelled(state.progress.unlabelled)}`;
    return { title: "The time is up", text, resumable: true };
  }
  return null;
}

const stillUnlabelled = (rows) =>
  rows ? `${counted(rows, "row")} ${rows === 1 ? "is" : "are"} still unlabelled.` : "Every row has a label.";

function lastScreen({ unlabelled, open_elsewhere: elsewhere }) {
  const others = elsewhere ? `${number(elsewhere)} ${elsewhere === 1 ? "is" : "are"} open on someone else’s screen.` : "";
  if (session.about.is_live) return { title: "Waiting for the next row", text: "Every answer is saved. A row will show as soon as the model wants one." };
  if (session.about.mode !== "study") {
    const text = `Every answer is saved. ${stillUnlabelled(unlabelled)} ${others}`;
    return { title: "Nothing is left to ask", text, offer: unlabelled ? "Label them yourself" : "" };
  }
  return elsewhere
    ? { title: "Nothing is left for you", text: `The study is not finished. Of its questions, ${others}` }
    : { title: "The study is finished", text: "Thank you. Its table is in the terminal, with the settings that simulate you." };
}

function render() {
  const { question, isBusy } = state;
  const covered = message();
  showMessage(covered);
  if (question) {
    showQuestion(question, render);
    const ticks = session.about.multi_label ? ticked(question) : null;
    showChoices(question, !covered, ticks ? tick : answer, ticks);
    if (ticks) write($("confirm-text"), ticks.length ? `Confirm ${counted(ticks.length, "tag")}` : "None applies");
  }
  $("confirm").disabled = Boolean(covered) || !question.classes.length;
  $("cant-tell").disabled = $("flag").disabled = $("zoom").disabled = Boolean(covered);
  $("reason").hidden = !question?.exclusion;
  $("reason").disabled = Boolean(covered);
  $("more").disabled = Boolean(covered) || !question.has_more;
  $("undo").disabled = Boolean(covered?.resumable) || !question?.last_answer;
  $("pause").disabled = !question?.query;
  write($("flag"), question?.flagged ? "Flagged" : "Flag");
  $("label-view").ariaBusy = String(isBusy || state.isFresh || isLoading());
  const isInView = !(covered || isBusy || isLoading() || document.hidden || $("label-view").hidden || $("dialog").open);
  clock.set(question?.query ?? null, isInView);
}

/** Runs one action at a time, and then shows what the server has open. */
export async function act(action = flush) {
  if (state.isBusy) return;
  state.isBusy = true;
  render();
  await attempt(action);
  const before = state.question?.query;
  await attempt(async () => (state.question = await call("next")));
  session.about.highlight = state.question?.highlight ?? session.about.highlight;
  if (document.activeElement !== $("highlight")) $("highlight").value = session.about.highlight.join(", ");
  if (!state.progress) await refreshProgress();
  if (state.question?.query !== before) {
    state.isFresh = true;
    setTimeout(() => {
      state.isFresh = false;
      render();
    }, UNREAD_MS);
  }
  state.isBusy = false;
  render();
  refreshProgress();
}

function answer(label, reason = "") {
  if (state.isFresh || state.isBusy || (label !== null && isLoading())) return;
  endSearch();
  notify(null);
  // A tag that someone has added meanwhile was not on show, so the answer must not rule it out.
  const { query, item, classes, seen, reason: earlier = "" } = state.question;
  act(async () => {
    const sent = [send("answer", { query, label, among: Array.isArray(label) ? classes : undefined, seen, seconds: clock.seconds })];
    if (reason !== earlier) sent.push(send("note", { item, reason }));
    await Promise.all(sent);
  });
}

async function excludeForAReason() {
  if (state.isFresh || state.isBusy) return;
  const { query, exclusion, reasons } = state.question;
  const reason = await askForReason(reasons);
  if (reason !== null && state.question.query === query) answer(exclusion, reason);
}

function tick(name) {
  if (state.isFresh || state.isBusy) return;
  endSearch();
  toggle(state.question, name);
  render();
}

function undo() {
  if (state.isFresh) return;
  if (isOutOfTime()) remember("overtime", state.progress.budget); // The question that comes back must be seen.
  act(() => send("undo", { query: state.question.last_answer }));
}

function togglePause() {
  if (!recall("paused") && isOutOfTime()) remember("overtime", state.progress.budget);
  else remember("paused", !recall("paused"));
  render();
}

async function addClass() {
  const name = await askFor("Name of the new class");
  if (name) await send("classes", { name });
}

async function flag() {
  const { item, note } = state.question;
  const noted = await askForNote(note, true);
  if (noted) await send("note", { item, ...noted });
}

async function refreshProgress() {
  state.progress = await call("progress");
  showProgress(state.progress, session.about.planned);
  render();
  showTime();
}

/** It also tells the server that this page is open, and finds rows that have been added since the last screen. */
async function poll() {
  if (state.isPolling) return;
  state.isPolling = true;
  const isWaiting = state.question?.query === null && !$("label-view").hidden && !$("dialog").open;
  await attempt(isWaiting ? act : refreshProgress);
  state.isPolling = false;
}

function showTime() {
  if (!state.progress) return;
  const { seconds, budget } = state.progress;
  const spent = seconds + clock.seconds;
  write($("time"), budget === null ? `${face(spent)} spent` : `${face(Math.abs(budget - spent))} ${spent > budget ? "over" : "left"}`);
}

export function start() {
  $("cant-tell").onclick = () => answer(null);
  $("confirm").onclick = () => answer(ticked(state.question));
  $("confirm").hidden = !session.about.multi_label;
  $("zoom").onclick = () => $("photo").click();
  $("zoom").hidden = session.about.kind !== "photo";
  $("more").hidden ||= session.about.kind !== "text";
  $("more").onclick = () => {
    const { query, size } = state.question;
    act(() => call("more", { body: { query, size, seconds: clock.seconds } }));
  };
  $("reason").onclick = excludeForAReason;
  $("highlight").onchange = ({ target }) => {
    const words = target.value.split(",");
    target.blur();
    attempt(() => send("highlight", { words })).then(() => act());
  };
  $("undo").onclick = undo;
  $("pause").onclick = $("resume").onclick = togglePause;
  $("add").onclick = () => act(addClass);
  $("flag").onclick = () => act(flag);
  for (const change of ["shown", "close"]) $("dialog").addEventListener(change, render);
  document.addEventListener("visibilitychange", () => (document.hidden || $("label-view").hidden ? render() : act()));
  addEventListener("pagehide", () => clock.save());
  listenToKeys();
  setInterval(() => {
    clock.save();
    showTime();
  }, 500);
  setInterval(poll, session.about.is_live ? LIVE_MS : PROGRESS_MS);
  render();
}

export const leave = render;
