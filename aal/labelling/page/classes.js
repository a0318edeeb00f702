import { call } from "./api.js";
import { askFor, confirm, pickClass } from "./dialogs.js";
import { items } from "./documents.js";
import { $, button, className, counted, element, quoted } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { send } from "./outbox.js";
import { session } from "./session.js";

const same = (one, other) => one.trim().toLowerCase() === other.trim().toLowerCase();

const CHANGES = {
  rename: ({ name, to }) => `renamed ${quoted(name)} to ${quoted(to)}`,
  merge: ({ name, to }) => `merged ${quoted(name)} into ${quoted(to)}`,
  delete: ({ name }) => `deleted ${quoted(name)}`,
  describe: ({ name }) => `described ${quoted(name)}`,
};

export async function showClasses() {
  const { classes, last_change: last } = await call("classes");
  const names = classes.map(({ name }) => name);
  $("describe-hint").hidden = session.about.kind !== "text";
  $("class-list").replaceChildren(...classes.map((it) => row(it, names.filter((name) => name !== it.name))));
  showLastChange(last);
}

function showLastChange(last) {
  $("last-change").hidden = !last;
  if (!last) return;
  const text = `Last change: ${last.annotator || "the command line"} ${CHANGES[last.kind](last)}.`;
  $("last-change").replaceChildren(element("span", {}, text), button("Undo", () => attempt(() => undo(last.entry))));
}

async function undo(entry) {
  await send("revert", { entry });
  notify("Undone.");
  await showClasses();
}

async function change(path, body, told) {
  const { entry } = await send(path, body);
  if (entry && told) notify(`Saved: you ${told}.`, () => undo(entry));
  await showClasses();
}

function row({ name, labels, description }, others) {
  const merge = async (to) => {
    const text = `Its ${counted(labels, "label")} will become ${quoted(to)}. You can undo it.`;
    if (await confirm(`Merge ${quoted(name)} into ${quoted(to)}?`, text, "Merge")) {
      await change("classes/rename", { from: name, to, merge: true }, CHANGES.merge({ name, to }));
    }
  };
  const actions = {
    async Rename() {
      const to = await askFor(`New name for ${quoted(name)}`, name);
      const existing = to && others.find((other) => same(other, to));
      if (existing) await merge(existing);
      else if (to) await change("classes/rename", { from: name, to }, CHANGES.rename({ name, to }));
    },
    async Merge() {
      const picked = await pickClass(`Merge ${quoted(name)} into`, others);
      if (picked) await merge(picked.label);
    },
    async Delete() {
      const then = session.about.multi_label ? "the tag, and keep their others" : "the label, and may be asked about again";
      const text = `${items(labels)} will lose ${then}. You can undo it.`;
      if (await confirm(`Delete ${quoted(name)}?`, text, "Delete")) await change("classes/delete", { name }, CHANGES.delete({ name }));
    },
  };
  const buttons = Object.entries(actions).map(([text, action]) =>
    button(text, () => attempt(action), { className: "quiet", ariaLabel: `${text} ${name}` }),
  );
  const title = element("div", {}, element("strong", {}, className(name)), element("small", {}, counted(labels, "label")));
  const describing = session.about.kind === "text" ? describer(name, description) : element("div");
  return element("li", {}, title, describing, element("div", { className: "row" }, ...buttons));
}

function describer(name, description) {
  const status = element("small", { role: "status" });
  const input = element("input", { value: description, dir: "auto", maxLength: 2000, placeholder: "What belongs here", ariaLabel: `Description of ${name}` });
  input.oninput = () => (status.textContent = "");
  input.onchange = () =>
    attempt(async () => {
      const text = input.value;
      await send("classes/describe", { name, description: text });
      if (input.value === text) status.textContent = "Saved";
      showLastChange((await call("classes")).last_change);
    });
  return element("div", { className: "describe" }, input, status);
}

$("classes-add").onclick = () =>
  attempt(async () => {
    const name = await askFor("Name of the new class");
    if (name) await change("classes", { name });
  });
