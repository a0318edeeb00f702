import { call } from "./api.js";
import { DocumentList, THINKING_MS, asLabel, items } from "./documents.js";
import { $, counted, number, write } from "./dom.js";
import { showPairs } from "./papers.js";

const COUNTS = {
  disputed: ({ total }) => (total ? `People gave different labels to ${items(total)}.` : "No disagreement is open."),
  suspects: ({ total, expected_wrong: wrong }) =>
    total
      ? `${counted(total, "label")} ${total === 1 ? "looks" : "look"} likelier wrong than right. Expect up to about ${number(Math.round(wrong))} to be wrong, and fewer if the items are just unusual.`
      : "No label looks likelier wrong than right.",
  doubts: ({ total }) =>
    total ? `The model would label ${items(total)} otherwise, but there it may well be wrong itself. A mistake that people often make can hide here.` : "None.",
};

const showCount = (only, reply) => write($(`${only}-count`), COUNTS[only](reply));

/** A settled entry stays in its list, so that nothing moves under the hand. The counts follow at once. */
async function recount() {
  for (const only of Object.keys(COUNTS)) showCount(only, await call(`browse?only=${only}&count=1`, { slowMs: THINKING_MS }));
}

const byVotes = ({ votes }) => votes.map((label) => [`It is ${asLabel(label)}`, label]);

const byModel = ({ label, opinion }) => [[`Keep ${asLabel(label)}`, label], [`Change to ${asLabel(opinion)}`, opinion]];

const lists = Object.keys(COUNTS).map((only) => [
  only,
  new DocumentList(only, { onLoad: (reply) => showCount(only, reply), onChange: recount, quickChoices: only === "disputed" ? byVotes : byModel, decides: true }),
]);

export async function showReview() {
  write($("suspects-count"), "The model is looking at every label…");
  await Promise.all([showPairs(), ...lists.map(([only, list]) => list.load({ only }))]);
}
