import { $, element, percent } from "./dom.js";
import { showGoal } from "./goal.js";

export function showProgress(progress, planned) {
  const { answers, seconds_per_answer: pace } = progress;
  const count = planned ? `${answers} of ${planned} answers` : `${answers} ${answers === 1 ? "answer" : "answers"}`;
  $("pace").textContent = pace === null ? count : `${count}, about ${pace.toFixed(1)} s each`;
  showEncoder(progress.encoder);
  showBars($("labels"), [...progress.labels, ["can’t tell", progress.cant_tell]]);
  showBars($("sizes"), progress.sizes);
  showGoal(progress);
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
