// How near the goal is. The server words every claim, so that the page, the API and an export agree.

import { $, element, percent } from "./dom.js";
import { plot } from "./plot.js";

const interval = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

export function showGoal({ goal, check_share: checkShare }) {
  $("goal-panel").hidden = !goal;
  $("reached").hidden = !goal?.done;
  if (!goal) return;
  if (goal.done && $("reached").textContent !== goal.message) $("reached").textContent = goal.message;
  Object.assign($("standing"), { hidden: goal.done, textContent: goal.message });
  $("warnings").replaceChildren(...goal.warnings.map((warning) => element("p", {}, warning)));
  const { estimate = "", curve, tables = [] } = VIEWS[goal.goal]?.(goal.figures, checkShare) ?? {};
  Object.assign($("estimate"), { hidden: !estimate, textContent: estimate });
  $("curve").toggleAttribute("hidden", !curve);
  if (curve) {
    $("curve").setAttribute("aria-label", curve.title);
    plot($("curve"), curve);
  }
  const counts = { rows: Object.entries(goal.counts).map(([name, number]) => [name, number.toLocaleString("en")]) };
  $("figures").replaceChildren(...[...tables, counts].filter(({ rows }) => rows.length).map(table));
}

const VIEWS = {
  model({ accuracy, curve, classes, confusions, checks_have_stopped: haveStopped }, checkShare) {
    if (!accuracy) {
      const share = `${percent(checkShare)} of the questions are random checks of the model.`;
      return { estimate: checkShare ? `${share} Its accuracy shows after five or six.` : "" };
    }
    const points = (key) => curve.map((point) => [point.labels, point[key]]);
    const cell = (share) => (share ? `${percent(share.value)} (${Math.round(100 * share.low)}–${Math.round(100 * share.high)})` : "untested");
    return {
      estimate: `Accuracy about ${percent(accuracy.value)} (${interval(accuracy)}), from ${accuracy.checks} random checks.${
        haveStopped ? " That is narrow enough, so the checks have stopped." : ""}`,
      curve: curve.length > 1 && {
        title: "Estimated accuracy against labels",
        line: points("value"),
        band: [...points("high"), ...points("low").reverse()],
        first: curve[0].labels,
        last: curve.at(-1).labels,
        most: 1,
        unit: "labels",
        format: percent,
      },
      tables: [
        { heads: ["Class", "Precision", "Recall"], rows: classes.map((it) => [it.name, cell(it.precision), cell(it.recall)]) },
        { heads: ["Often confused", "Taken for", "Checks"], rows: confusions.map((it) => [it.label, it.prediction, it.checks]) },
      ],
    };
  },

  find({ hits, read }) {
    const steps = hits.flatMap((place, before) => [[place - 1, before], [place, before + 1]]);
    return {
      curve: read > 0 && {
        title: "Hits against items read",
        line: [[0, 0], ...steps, [read, hits.length]],
        first: 0,
        last: read,
        most: 2 * Math.ceil(Math.max(1, hits.length) / 2),
        unit: "read",
      },
    };
  },
};

function table({ heads = [], rows }) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, element("bdi", {}, String(cell)))));
  return element("table", {}, row("th", heads), ...rows.map((cells) => row("td", cells)));
}
