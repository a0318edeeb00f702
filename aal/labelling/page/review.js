import { DocumentList } from "./documents.js";
import { $, counted, quoted, write } from "./dom.js";

const disputed = new DocumentList("disputed", {
  onLoad: ({ total }) =>
    write($("disputed-count"), total ? `People gave different labels to ${counted(total, "document")}.` : "No disagreement is open."),
  quickChoices: ({ votes }) => votes.map((label) => [`It is ${quoted(label)}`, label]),
});

const suspects = new DocumentList("suspects", {
  onLoad: ({ total }) =>
    write($("suspects-count"), total ? `The other labels speak against ${counted(total, "label")}, the most doubtful first. The model can be wrong too.` : "The other labels speak against none."),
  quickChoices: ({ label, opinion }) => [[`Keep ${quoted(label)}`, label], [`Change to ${quoted(opinion)}`, opinion]],
});

export async function showReview() {
  write($("suspects-count"), "The model is looking at every label…");
  await Promise.all([disputed.load({ only: "disputed" }), suspects.load({ only: "suspects" })]);
}
