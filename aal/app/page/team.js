import { call } from "./api.js";
import { $, counted, element, number, percent, quoted, table, write } from "./dom.js";

const HEADS = ["Person", "Answers", "Seconds each", "Right", "Compared", "Can’t tell", "Set in Browse or Review"];

const CLASS_HEADS = ["Class", "Right when it says so (95% interval)", "Found, of those that people say"];

const share = (it) => (it ? `${percent(it.value)} of ${number(it.checks)} (${Math.round(100 * it.low)}–${Math.round(100 * it.high)})` : "–");

export async function showTeam() {
  const team = await call("team");
  write($("agreement"), agreement(team));
  $("people").replaceChildren(table(HEADS, team.people.map(cells)));
  const guessers = team.people.filter((person) => person.is_guessing);
  $("guessers").replaceChildren(...guessers.map(({ name }) => element("p", { className: "warning" }, guessing(name))));
  write($("suggester"), team.model ? suggester(team.model) : "");
  const classes = team.model?.compared ? team.model.classes : [];
  $("suggester-classes").replaceChildren(table(CLASS_HEADS, classes.map((it) => [it.name, share(it.precision), share(it.recall)])));
  $("suggester-classes").hidden = !classes.length;
}

const guessing = (name) =>
  `${quoted(name)} is right about as often as a guess would be. Their answers do not count, and what only they labelled is asked again. ` +
  "They now get only items that others have labelled, which can clear their name.";

function agreement({ alpha, shared, disputed, overlap }) {
  if (!shared) {
    const how = overlap ? `A second person will get ${percent(overlap)} of them.` : "To measure agreement, start the server with --overlap 0.1.";
    return `No document has been labelled by two people yet. ${how}`;
  }
  const figure = alpha === null ? "All their labels are the same." : `Krippendorff’s alpha is ${alpha.toFixed(2)}, where 1 is full agreement and 0 is chance.`;
  return `Several people have labelled ${counted(shared, "document")}. ${figure} Review has ${counted(disputed, "open disagreement")}.`;
}

const cells = (person) => [
  person.name,
  number(person.answers),
  person.seconds?.toFixed(1) ?? "–",
  person.accuracy === null ? "–" : percent(person.accuracy),
  number(person.compared),
  number(person.cant_tell),
  number(person.labelled),
];

function suggester({ name, language_models: models, labels, compared, agreed, accuracy }) {
  const estimate = accuracy === null ? "" : ` On the other rows it should be right about ${percent(accuracy)} of the time. Where people were asked about doubtful rows, the table is harsher than that.`;
  const sources = [...(name ? [`The column ${quoted(name)}`] : []), ...models.map(quoted)];
  return `${sources.join(" and ")} ${sources.length > 1 ? "have" : "has"} ${counted(labels, "model-labelled row")}. It agrees with ${number(agreed)} of the ${number(compared)} that also have a label.${estimate}`;
}
