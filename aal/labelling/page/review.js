import { DocumentList, asLabel, items } from "./documents.js";
import { $, counted, write } from "./dom.js";

const disputed = new DocumentList("disputed", {
  onLoad: ({ total }) =>
    write($("disputed-count"), total ? `People gave different labels to ${items(total)}.` : "No disagreement is open."),
  quickChoices: ({ votes }) => votes.map((label) => [`It is ${asLabel(label)}`, label]),
});

const suspects = new DocumentList("suspects", {
  onLoad: ({ total }) =>
    write($("suspects-count"), total ? `The other labels speak against ${counted(total, "label")}, the most doubtful first. The model can be wrong too.` : "The other labels speak against none."),
  quickChoices: ({ label, opinion }) => [[`Keep ${asLabel(label)}`, label], [`Change to ${asLabel(opinion)}`, opinion]],
});

export async function showReview() {
  write($("suspects-count"), "The model is looking at every label…");
  await Promise.all([disputed.load({ only: "disputed" }), suspects.load({ only: "suspects" })]);
}
