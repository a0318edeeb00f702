// The user's own words, marked as for or against.

import { element } from "./dom.js";
import { session } from "./session.js";

const LETTER = "[\\p{sc=Latin}\\p{sc=Greek}\\p{sc=Cyrillic}\\d]"; // Of scripts that put spaces between words.
const isLetter = (character) => new RegExp(LETTER, "u").test(character);

/** A word is matched whole, and * stands for any letters. */
function pattern(word) {
  const inside = word.replace(/[.+?^${}()|[\]\\/]/g, "\\$&").replace(/[\s-]+/g, "[\\s-]+").replaceAll("*", "\\p{L}*");
  return `${isLetter(word[0]) ? `(?<!${LETTER})` : ""}(${inside})${isLetter(word.at(-1)) ? `(?!${LETTER})` : ""}`;
}

/** Returns the text's pieces, as nodes. */
export function marked(text) {
  const words = session.about.highlight.filter((word) => /[^\s*-]/.test(word)).toSorted((one, other) => other.length - one.length);
  if (!words.length) return [text];
  const pieces = [];
  let done = 0;
  for (const found of text.matchAll(new RegExp(words.map((word) => pattern(word.replace(/^-/, ""))).join("|"), "giu"))) {
    const isAgainst = words[found.slice(1).findIndex((it) => it !== undefined)].startsWith("-");
    pieces.push(text.slice(done, found.index), element("mark", { className: isAgainst ? "against" : "" }, found[0]));
    done = found.index + found[0].length;
  }
  return [...pieces, text.slice(done)];
}
