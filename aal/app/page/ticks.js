// The tags that are ticked on the open question. They outlast a reload, "show more", a rename, a new tag and an undo.
import { recall, remember } from "./session.js";

export function ticked({ query, classes, class_numbers: numbers, ticks = [] }) {
  const stored = recall("ticks");
  return classes.filter((name, place) => (stored?.query === query ? stored.numbers?.includes(numbers[place]) : ticks.includes(name)));
}

export function toggle(question, name) {
  const names = ticked(question);
  const numbers = question.class_numbers.filter((_, place) => names.includes(question.classes[place]) !== (question.classes[place] === name));
  remember("ticks", { query: question.query, numbers });
}
