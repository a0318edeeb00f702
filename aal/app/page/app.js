// Starts the page, and shows the view that the address names.

import { call } from "./api.js";
import { showBrowse } from "./browse.js";
import { showClasses } from "./classes.js";
import { askFor } from "./dialogs.js";
import { $ } from "./dom.js";
import { showFiles } from "./files.js";
import * as label from "./label.js";
import { attempt, notify } from "./notices.js";
import { flush, send } from "./outbox.js";
import { showReview } from "./review.js";
import { session, takeToken } from "./session.js";
import { showTeam } from "./team.js";

const VIEWS = { label: () => label.act(), browse: showBrowse, review: showReview, classes: showClasses, team: showTeam, files: showFiles };

async function showView() {
  const [asked, values] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(VIEWS, asked) && session.about.mode !== "study" ? asked : "label";
  for (const view of Object.keys(VIEWS)) $(`${view}-view`).hidden = view !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  label.leave();
  await flush();
  await attempt(() => VIEWS[name](new URLSearchParams(values)));
}

/** A guest's answers go with them to their name. Someone who has one may be making way for another person. */
async function changeName() {
  const to = await askFor("Your name, which is stored with your answers", session.isGuest ? "" : session.annotator);
  if (!to || to === session.annotator) return;
  const sent = send("name", { to, with_answers: session.isGuest });
  session.annotator = to;
  showName();
  await sent;
}

function showName() {
  $("who").textContent = session.isGuest ? "Set your name" : session.annotator;
}

// A double click's second half would act on whatever has come under the pointer: the next question, or another Undo.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button:not([aria-pressed])")) return;
  event.stopPropagation();
  event.preventDefault();
}, true);
takeToken();
showName();
addEventListener("hashchange", takeToken);
const about = await call("about", { body: {} });
session.about = about;
$("name").textContent = about.name;
$("guidelines").textContent = about.guidelines;
$("guidelines-panel").hidden = !about.guidelines;
for (const part of document.querySelectorAll(".project")) part.hidden = about.mode === "study";
document.body.dataset.kind = about.kind;
document.body.classList.toggle("tags", about.multi_label);
$("who").onclick = () => attempt(changeName).then(showView);
label.start();
if (about.shared && session.isGuest) await attempt(changeName);
addEventListener("hashchange", () => {
  notify(null);
  showView();
});
await showView();
