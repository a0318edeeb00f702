import { Refusal, call, request, sendAnswer, sendUnsent, session } from "./api.js";
import { showDescriptions } from "./classes.js";
import { Clock } from "./clock.js";
import { $, askFor, element, notify } from "./dom.js";
import { showHistory } from "./history.js";
import { listenToKeys } from "./keyboard.js";
import { showProgress } from "./progress.js";
import { showClasses, showMessage, showQuestion } from "./question.js";

const PROGRESS_MS = 5000;
const clock = new Clock();
const state = { about: null, question: null, progress: null, busy: false, paused: false, overtime: false };

function message() {
  const { about, question, progress } = state;
  if (!question) return { title: "Loading…" };
  if (question.query === null) {
    return about.mode === "study"
      ? { title: "The study is finished", text: "Its table is in the terminal, with the settings that simulate you." }
      : { title: "Nothing is left to ask", text: "Every answer is saved. Export has the labels and the predictions." };
  }
  if (state.paused) return { title: "Paused", text: "The clock has stopped.", resumable: true };
  if (progress?.seconds_left === 0 && !state.overtime) {
    return { title: "The time is up", text: "Every answer is saved. Export them, or carry on.", resumable: true };
  }
  return null;
}

function render() {
  const { question } = state;
  const covered = message();
  showMessage(covered);
  if (question) {
    showQuestion(question);
    showClasses(question.classes, answer);
  }
  for (const button of [...$("classes").children, $("cant-tell")]) button.disabled = Boolean(covered);
  $("more").disabled = Boolean(covered) || !question.has_more;
  $("undo").disabled = state.paused || !question?.last_answer;
  $("pause").disabled = !question?.query;
  document.body.ariaBusy = String(state.busy);
  clock.set(question?.query ?? null, !covered && !state.busy && !document.hidden);
}

/** Runs one action at a time, so that a double click gives one answer, and then shows what the server has open. */
async function act(action) {
  if (state.busy) return;
  state.busy = true;
  notify(null);
  render();
  for (const step of [action, async () => (state.question = await call("next"))]) {
    try {
      await step();
    } catch (error) {
      notify(error.message);
    }
  }
  state.busy = false;
  render();
  refreshProgress();
  showHistory(state.question?.classes ?? [], refreshProgress);
}

function answer(label) {
  act(() => sendAnswer({ query: state.question.query, label, seconds: clock.seconds }));
}

function togglePause() {
  if (message()?.resumable && !state.paused) state.overtime = true;
  else state.paused = !state.paused;
  render();
}

async function refreshProgress() {
  try {
    state.progress = await (await request("progress")).json();
  } catch {
    return; // The next answer will report it, and try again.
  }
  showProgress(state.progress, state.about.planned);
  showDescriptions(state.progress.descriptions);
  render();
  showTime();
}

function showTime() {
  if (!state.progress) return;
  const { seconds, seconds_left: left } = state.progress;
  const clockFace = (total) => `${Math.floor(total / 60)}:${String(Math.floor(total % 60)).padStart(2, "0")}`;
  $("time").textContent =
    left === null ? `${clockFace(seconds + clock.seconds)} spent` : `${clockFace(Math.max(0, left - clock.seconds))} left`;
}

async function addClass() {
  const name = await askFor("Name of the new class");
  if (name) await call("classes", { name });
}

async function changeName() {
  const name = await askFor("Your name, which is stored with your answers", session.annotator);
  if (!name) return;
  clock.set(null, false);
  state.question = null;
  localStorage.setItem("aal:annotator", (session.annotator = $("who").textContent = name));
}

async function download(format) {
  notify("Preparing the file…");
  try {
    const href = URL.createObjectURL(await (await request(`export?format=${format}`)).blob());
    element("a", { href, download: `labels.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    notify(null);
  } catch (error) {
    notify(error instanceof Refusal ? error.message : "The export failed. Is the server running?");
  }
}

function wire() {
  $("cant-tell").onclick = () => answer(null);
  $("more").onclick = () =>
    act(() => call("more", { query: state.question.query, size: state.question.size, seconds: clock.seconds }));
  $("undo").onclick = () => act(() => call("undo", { query: state.question.last_answer }));
  $("pause").onclick = $("resume").onclick = togglePause;
  $("add").onclick = () => act(addClass);
  $("who").onclick = () => act(changeName);
  $("history-panel").ontoggle = () => showHistory(state.question?.classes ?? [], refreshProgress);
  for (const button of $("export").children) button.onclick = () => download(button.value);
  // A double click's second half would otherwise answer the next question, unread.
  $("controls").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
  document.addEventListener("visibilitychange", () => (document.hidden || state.busy ? render() : act(() => {})));
  addEventListener("pagehide", () => clock.save());
  listenToKeys();
  setInterval(() => (clock.save(), showTime()), 500);
  setInterval(() => document.hidden || refreshProgress(), PROGRESS_MS);
}

render();
const about = (state.about = await call("about"));
session.workspace = about.id;
$("name").textContent = about.name;
$("who").textContent = session.annotator || $("who").textContent;
$("guidelines").textContent = about.guidelines;
$("guidelines-panel").hidden = !about.guidelines;
$("add").hidden = $("more").hidden = about.mode === "study";
wire();
await act(about.shared && !session.annotator ? changeName : sendUnsent);
