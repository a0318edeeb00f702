import { $, element, shape } from "./dom.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const PLOT = { left: 34, right: 296, top: 6, bottom: 102 };

export function showProgress(progress, planned) {
  const { answers, seconds_per_answer: pace, curve } = progress;
  const count = planned ? `${answers} of ${planned} answers` : `${answers} ${answers === 1 ? "answer" : "answers"}`;
  $("pace").textContent = pace === null ? count : `${count}, about ${pace.toFixed(1)} s each`;
  showEncoder(progress.encoder);
  showBars($("labels"), [...progress.labels, ["can’t tell", progress.cant_tell]]);
  showBars($("sizes"), progress.sizes);
  $("accuracy-panel").hidden = !progress.check_share && !curve.length;
  $("plateau").hidden = !progress.plateau;
  $("plateau").textContent = `More labelling seems to have stopped helping. ${progress.plateau}`;
  $("curve").toggleAttribute("hidden", curve.length < 2);
  const last = curve.at(-1);
  $("estimate").textContent = last
    ? `Accuracy about ${percent(last.accuracy)} (${percent(last.low)} to ${percent(last.high)}), from the last ${last.checks} random checks.`
    : `${percent(progress.check_share)} of the questions are random checks of the model. Its accuracy shows after five.`;
  if (curve.length > 1) showCurve(curve);
}

function showEncoder(encoder) {
  $("encoder-panel").hidden = !encoder;
  if (!encoder) return;
  const { stage, bytes, done, total, advice } = encoder;
  const count = (number) => number?.toLocaleString("en");
  const arrived = bytes > 1e6 ? ` (${Math.round(bytes / 1e6)} MB so far)` : "";
  $("encoder").textContent = {
    loading: `Getting the encoder${arrived}. Until then, words alone choose the questions.`,
    encoding: `The encoder has read ${done < total ? `${count(done)} of` : "all"} ${count(total)} documents.`,
    failed: "",
  }[stage];
  Object.assign($("encoded"), { hidden: !(done < total), max: total || 1, value: done || 0 });
  Object.assign($("encoder-advice"), { hidden: !advice, textContent: advice });
}

function showBars(holder, counts) {
  const most = Math.max(1, ...counts.map(([, count]) => count));
  holder.replaceChildren(...counts.flatMap(([name, count]) => {
    const bar = element("i");
    bar.style.width = percent(count / most);
    return [element("bdi", { title: name }, name), bar, element("span", {}, count)];
  }));
}

function showCurve(curve) {
  const [first, last] = [curve[0].labels, curve.at(-1).labels];
  const x = (labels) => PLOT.left + ((PLOT.right - PLOT.left) * (labels - first)) / Math.max(1, last - first);
  const y = (share) => PLOT.bottom - (PLOT.bottom - PLOT.top) * share;
  const points = (key) => curve.map((point) => `${x(point.labels)},${y(point[key])}`);
  $("curve").replaceChildren(
    ...[0, 0.5, 1].flatMap((share) => [
      shape("line", { x1: PLOT.left, x2: PLOT.right, y1: y(share), y2: y(share) }),
      shape("text", { x: PLOT.left - 4, y: y(share) + 3, "text-anchor": "end" }, percent(share)),
    ]),
    shape("polygon", { points: [...points("high"), ...points("low").reverse()].join(" ") }),
    shape("polyline", { points: points("accuracy").join(" ") }),
    shape("text", { x: PLOT.left, y: 116 }, first),
    shape("text", { x: PLOT.right, y: 116, "text-anchor": "end" }, `${last} labels`),
  );
}
