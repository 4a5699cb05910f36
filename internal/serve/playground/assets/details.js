// What lies behind a comment's score: its words' weights, listed words, normalised form and languages.
import { caption, el, isolated, written } from "./dom.js";
import { languageName, ranges } from "./language.js";
import { number, signed, unjudged } from "./wording.js";

const shades = 4, leastFullWeight = 0.05, heaviestShown = 6, mostChips = 200;

export function details(text, result, whyNoWeights) {
  if (result.warning === "empty") return [];
  const rangeOf = ranges(text);
  const part = (id, title, ...content) => el("div", { id }, el("h3", {}, title), content);
  return [
    part("weights", "Words behind the score", result.explanation && !unjudged(result)
      ? weights(text, rangeOf, result.explanation)
      : [written(text), caption(unjudged(result) ? "The model cannot weigh these words." : whyNoWeights)]),
    part("languages", "Languages", languages(result.normalized)),
    part("matches", "Lexicon matches", matches(text, rangeOf, result.matches)),
    part("normalized", "Normalised form", written(result.normalized.text)),
  ];
}

function chips(items, chip) {
  return [
    el("ul", { class: "words" }, items.slice(0, mostChips).map(chip).map(([word, note]) => el("li", {}, word, " ", el("small", {}, note)))),
    items.length > mostChips && caption(`And ${number(items.length - mostChips)} more.`),
  ];
}

function weights(text, rangeOf, { label, words }) {
  const full = words.reduce((most, word) => Math.max(most, Math.abs(word.weight)), leastFullWeight);
  const shadeOf = word => Math.round(shades * Math.abs(word.weight) / full);
  const weighty = words.filter(word => shadeOf(word) > 0);
  if (weighty.length === 0) return [written(text), caption("No word does much to the score for ", isolated(label), ".")];
  const parts = [];
  let at = 0;
  for (const word of weighty) {
    const [from, end] = rangeOf(word), start = Math.max(from, at);
    if (end <= start) continue;
    parts.push(text.slice(at, start),
      el("mark", { class: word.weight > 0 ? "for" : "against", title: signed(word.weight), "--shade": shadeOf(word) }, text.slice(start, end)));
    at = end;
  }
  const heaviest = weighty.toSorted((a, b) => Math.abs(b.weight) - Math.abs(a.weight)).slice(0, heaviestShown);
  return [
    written(text, [parts, text.slice(at)]),
    chips(heaviest, word => [isolated(text.slice(...rangeOf(word))), signed(word.weight)]),
    caption("A ", el("mark", { class: "for" }, "solid line"), " raises the score for ", isolated(label), ", and a ",
      el("mark", { class: "against" }, "dotted line"), " lowers it. A thicker line weighs more."),
  ];
}

function languages({ language, mixing, words }) {
  if (words.length === 0) return caption("There are no words.");
  return [
    chips(words, word => [isolated(word.text, word.language), languageName(word.language)]),
    caption(`As a whole: ${languageName(language)}${mixing > 0 ? `. ${Math.round(100 * mixing)}% of the words are not in the commonest language` : ""}.`),
  ];
}

function matches(text, rangeOf, found) {
  if (found.length === 0) return caption("No listed word was found.");
  return [
    chips(found, match => [isolated(text.slice(...rangeOf(match))),
      ["listed as ", isolated(match.term), match.category && [", ", isolated(match.category)], `, severity ${match.severity} of 10`]]),
    caption("A listed word does not decide the label by itself."),
  ];
}
