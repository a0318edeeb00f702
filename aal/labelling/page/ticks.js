// The tags that are ticked on the open question. They outlast a reload, "show more" and a new tag.
import { recall, remember } from "./session.js";

export function ticked({ query, classes }) {
  const stored = recall("ticks");
  return stored?.query === query ? classes.filter((name) => stored.names.includes(name)) : [];
}

export function toggle(question, name) {
  const names = ticked(question);
  remember("ticks", { query: question.query, names: names.includes(name) ? names.filter((it) => it !== name) : [...names, name] });
}
