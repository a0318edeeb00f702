import { $, className, counted, element, number, percent, redraw, write } from "./dom.js";
import { showGoal } from "./goal.js";

export function showProgress(progress, planned) {
  const { answers, seconds_per_answer: pace } = progress;
  const count = planned ? `${answers} of ${planned} answers` : counted(answers, "answer");
  write($("pace"), pace === null ? count : `${count}, about ${pace.toFixed(1)} s each`);
  $("growing").hidden = !progress.is_growing;
  showEncoder(progress.encoder);
  showBars($("labels"), [...progress.labels, ["can’t tell", progress.cant_tell]]);
  showBars($("sizes"), progress.sizes);
  showGoal(progress);
}

function showEncoder(encoder) {
  $("encoder-panel").hidden = !encoder;
  if (!encoder) return;
  const { stage, bytes, done = 0, total = 0, advice } = encoder;
  const arrived = bytes > 1e6 ? ` (${Math.round(bytes / 1e6)} MB so far)` : "";
  const stages = {
    loading: "The encoder is starting.",
    downloading: `Getting the encoder${arrived}. Until then, words alone choose the questions.`,
    encoding: `The encoder has read ${done < total ? `${number(done)} of` : "all"} ${number(total)} documents.`,
    failed: "",
  };
  write($("encoder"), stages[stage]);
  Object.assign($("encoded"), { hidden: done >= total, max: total || 1, value: done });
  write($("encoder-advice"), advice ?? "");
}

function showBars(holder, counts) {
  const most = Math.max(1, ...counts.map(([, count]) => count));
  redraw(holder, counts, () =>
    counts.flatMap(([name, count]) => {
      const bar = element("i");
      bar.style.width = percent(count / most);
      return [className(name), bar, element("span", {}, number(count))];
    }),
  );
}
