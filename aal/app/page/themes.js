// What is in the file, before anyone has said so.

import { call } from "./api.js";
import { askFor } from "./dialogs.js";
import { THINKING_MS, asLabel, items, preview } from "./documents.js";
import { $, button, counted, element, write } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { send } from "./outbox.js";
import { session } from "./session.js";
import { revert } from "./steps.js";

const titles = new Map();

export const titleOf = (theme) => titles.get(Number(theme));

async function showThemes() {
  write($("themes-count"), "Looking for themes…");
  const { themes, is_sample: isSample } = await call("themes", { slowMs: THINKING_MS });
  const among = isSample ? " in a random sample of the file" : "";
  write($("themes-count"), `${counted(themes.length, "theme")}${among}. They group rows that are alike, which need not be what you are after.`);
  $("theme-list").replaceChildren(...themes.map(entry));
}

function entry(theme, place) {
  const title = theme.words.join(", ") || `Theme ${place + 1}`;
  titles.set(theme.theme, title);
  const controls = [
    element("strong", { dir: "auto" }, title),
    element("span", { className: "by" }, items(theme.size)),
    element("a", { className: "button quiet", href: `#browse?theme=${theme.theme}` }, "Show them"),
    button("Make it a class", () => attempt(() => makeClass(theme))),
  ];
  return element("li", {}, element("div", { className: "row" }, ...controls), ...theme.typical.map(preview));
}

/** Only the rows on show get the label, since nobody has read the others. */
async function makeClass({ words, typical }) {
  const open = typical.filter(({ label }) => label === null).map(({ item }) => item);
  const name = await askFor(`Name of the class${open.length ? `, which the ${items(open.length)} shown without a label will get` : ""}`, words.slice(0, 2).join(" "));
  if (!name) return;
  const before = await call("classes");
  const { classes } = await send("classes", { name });
  const label = classes.find((it) => it.toLowerCase() === name.toLowerCase()) ?? classes.at(-1);
  if (session.about.kind === "text" && words.length && classes.length > before.classes.length) await send("classes/describe", { name: label, description: words.join(", ") });
  const said = session.about.multi_label ? { label: [label], among: [label] } : { label };
  const { seen } = await call("classes");
  const reply = await send("label", { items: open, ...said, seen });
  notify(`Saved: the class ${asLabel(label)}${reply.entry ? `, with ${items(reply.changed)}` : ""}.`, reply.entry && (() => revert(reply.entry)));
  await showThemes();
}

$("themes").ontoggle = () => $("themes").open && attempt(showThemes);
