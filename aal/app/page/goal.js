// How near the goal is. The server words every claim, so that the page, the API and an export agree.

import { $, className, element, number, percent, redraw, table, write } from "./dom.js";
import { plot, range } from "./plot.js";

const interval = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

export function showGoal({ goal, check_share: checkShare }) {
  $("goal-panel").hidden = !goal;
  write($("reached"), goal?.done ? goal.message : "");
  if (!goal) return;
  const { stages = [], stage } = goal.figures;
  redraw($("stages"), [stages, stage], () => stages.map((name) => element("li", { ariaCurrent: name === stage ? "step" : null }, name)));
  $("stages").hidden = !stages.length;
  write($("standing"), goal.done ? "" : goal.message);
  redraw($("warnings"), goal.warnings, () => goal.warnings.map((warning) => element("p", {}, warning)));
  const { estimate = "", curve, tables = [] } = VIEWS[goal.goal]?.(goal.figures, checkShare) ?? {};
  write($("estimate"), estimate);
  $("curve").toggleAttribute("hidden", !curve);
  if (curve) {
    $("curve").setAttribute("aria-label", curve.title);
    plot($("curve"), curve);
  }
  const shares = goal.goal === "share" ? goal.figures.shares : [];
  redraw($("shares"), shares, () => shareLines(shares, goal.figures.by));
  $("shares").hidden = !shares.length;
  const counts = { heads: [], rows: Object.entries(goal.counts).map(([name, count]) => [name, number(count)]) };
  const filled = [...tables, counts].filter(({ rows }) => rows.length);
  redraw($("figures"), filled, () => filled.map(({ heads, rows }) => table(heads, rows)));
  $("figures").hidden = !filled.length;
}

function shareLines(shares, by) {
  const most = Math.min(1, Math.max(...shares.map(({ high }) => high)));
  return shares.flatMap((it, place) => [
    ...(by && it.group !== shares[place - 1]?.group ? [element("h2", {}, className(place ? `${by}: ${it.group}` : "The whole file"))] : []),
    className(it.class),
    range(it, most),
    element("span", {}, `${percent(it.share)} (${Math.floor(100 * it.low + 1e-6)}–${Math.ceil(100 * it.high - 1e-6)})`),
  ]);
}

const VIEWS = {
  model({ accuracy, measure, about, curve, classes, confusions, checks_have_stopped: haveStopped }, checkShare) {
    if (!accuracy) {
      const share = `${percent(checkShare)} of the questions are random checks of the model.`;
      return { estimate: checkShare ? `${share} Its ${measure === "Accuracy" ? "accuracy" : "score"} shows after five or six.` : "" };
    }
    const points = (key) => curve.map((point) => [point.labels, point[key]]);
    const cell = (share) => (share ? `${percent(share.value)} (${Math.round(100 * share.low)}–${Math.round(100 * share.high)})` : "untested");
    return {
      estimate: `${measure} about ${percent(accuracy.value)} (${interval(accuracy)}), from ${accuracy.checks} random checks. ${about}${
        haveStopped ? " That is narrow enough, so the checks have stopped." : ""}`,
      curve: curve.length > 1 && {
        title: `${measure}, estimated, against labels`,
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

  stream({ shares }) {
    return { tables: [{ heads: ["Predicted of late", "Share"], rows: shares.map(([name, share]) => [name, percent(share)]) }] };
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
