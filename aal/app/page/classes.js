import { call } from "./api.js";
import { askFor, pickClass } from "./dialogs.js";
import { $, button, className, counted, element, quoted } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { send } from "./outbox.js";
import { session } from "./session.js";
import { revert, step } from "./steps.js";

const CHANGES = {
  rename: ({ name, to }) => `renamed ${quoted(name)} to ${quoted(to)}`,
  merge: ({ name, to }) => `merged ${quoted(name)} into ${quoted(to)}`,
  delete: ({ name }) => `deleted ${quoted(name)}`,
  describe: ({ name }) => `described ${quoted(name)}`,
};

export async function showClasses() {
  const { classes, last_change: last, seen } = await call("classes");
  const names = classes.map(({ name }) => name);
  $("describe-hint").hidden = session.about.kind !== "text";
  $("class-list").replaceChildren(...classes.map((it) => row(it, names.filter((name) => name !== it.name), seen)));
  showLastChange(last);
}

function showLastChange(last) {
  $("last-change").hidden = !last;
  if (!last) return;
  const text = `Last change: ${last.annotator || "the command line"} ${CHANGES[last.kind](last)}.`;
  $("last-change").replaceChildren(element("span", {}, text), button("Undo", () => attempt(() => undo(last.entry))));
}

const undo = (entry) => revert(entry).finally(showClasses);

/** The list is read again whatever comes of it, since a refusal means that it was out of date. */
async function change(path, body, title, ok) {
  try {
    const { entry } = (await step(path, body, title, ok)) ?? {};
    const { last_change: last } = await call("classes");
    if (entry) notify(last?.entry === entry ? `Saved: you ${CHANGES[last.kind](last)}.` : "Saved.", () => undo(entry));
  } finally {
    await showClasses();
  }
}

function row({ name, labels, description }, others, seen) {
  const rename = (to) => change("classes/rename", { from: name, to, seen }, `Merge ${quoted(name)} into ${quoted(to)}?`, "Merge");
  const actions = {
    async Rename() {
      const to = await askFor(`New name for ${quoted(name)}`, name);
      if (to) await rename(to);
    },
    async Merge() {
      const picked = await pickClass(`Merge ${quoted(name)} into`, others);
      if (picked) await rename(picked.label);
    },
    Delete: () => change("classes/delete", { name, seen }, `Delete ${quoted(name)}?`, "Delete"),
  };
  const buttons = Object.entries(actions).map(([text, action]) =>
    button(text, () => attempt(action), { className: "quiet", ariaLabel: `${text} ${name}` }),
  );
  const title = element("div", {}, element("strong", {}, className(name)), element("small", {}, counted(labels, "label")));
  const describing = session.about.kind === "text" ? describer(name, description, seen) : element("div");
  return element("li", {}, title, describing, element("div", { className: "row" }, ...buttons));
}

function describer(name, description, seen) {
  const status = element("small", { role: "status" });
  const input = element("input", { value: description, dir: "auto", maxLength: 2000, placeholder: "What belongs here", ariaLabel: `Description of ${name}` });
  input.oninput = () => (status.textContent = "");
  input.onchange = () =>
    attempt(async () => {
      const text = input.value;
      await send("classes/describe", { name, description: text, seen });
      if (input.value === text) status.textContent = "Saved";
      showLastChange((await call("classes")).last_change);
    });
  return element("div", { className: "describe" }, input, status);
}

$("classes-add").onclick = () =>
  attempt(async () => {
    const name = await askFor("Name of the new class");
    if (name) await send("classes", { name }).then(showClasses);
  });
