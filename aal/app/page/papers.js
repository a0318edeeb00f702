// Papers: where one appeared, and the pairs of records that may be one.

import { call } from "./api.js";
import { THINKING_MS, asLabel } from "./documents.js";
import { $, button, counted, element, write } from "./dom.js";
import { attempt, notify } from "./notices.js";
import { send } from "./outbox.js";

const PAGE = 20;

export function citation({ journal, year, doi }) {
  const href = `https://doi.org/${doi.split("/").map(encodeURIComponent).join("/")}`;
  const link = doi && element("a", { href, target: "_blank", rel: "noopener noreferrer" }, doi);
  return [journal, year, link].filter(Boolean).flatMap((part, place) => (place ? [" · ", part] : [part]));
}

function record(paper) {
  const place = [paper.volume && `volume ${paper.volume}`, paper.pages && `page ${paper.pages}`, paper.pmid && `PubMed ${paper.pmid}`];
  const facts = [paper.authors.slice(0, 120), ...place, `from ${paper.file}`, paper.label !== null && `labelled ${asLabel(paper.label)}`];
  return element("div", {},
    element("strong", { dir: "auto" }, paper.title),
    element("p", { className: "hint" }, ...citation(paper)),
    element("p", { className: "hint" }, facts.filter(Boolean).join(" · ")),
    element("p", { className: "prose", tabIndex: 0 }, paper.abstract || "No abstract"));
}

function pair(records) {
  const decide = (same) => send("pair", { items: records.map(({ item }) => item), same }).then(() => showPairs());
  const choice = (text, same, saved) =>
    button(text, () => attempt(async () => {
      await decide(same);
      notify(saved, () => decide(null));
    }));
  return element("li", {},
    element("div", { className: "pair" }, ...records.map(record)),
    element("div", { className: "row" }, choice("One paper", true, "Saved as one paper."), choice("Two papers", false, "Saved as two papers.")));
}

export async function showPairs(count = PAGE) {
  const { pairs, total } = await call(`pairs?count=${count}`, { slowMs: THINKING_MS });
  $("pairs").hidden = total === null;
  write($("pairs-count"), total ? `${counted(total, "pair")} of records may be one paper. Until you say so, each is screened apart.` : "No pair is in doubt.");
  $("pairs-list").replaceChildren(...pairs.map(pair));
  Object.assign($("pairs-more"), { hidden: total <= count, onclick: () => attempt(() => showPairs(count + PAGE)) });
}
