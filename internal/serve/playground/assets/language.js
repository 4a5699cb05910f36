// Languages and letter clusters.

const scripts = Object.entries({
  Deva: "hi", Taml: "ta", Mlym: "ml", Beng: "bn", Telu: "te", Knda: "kn", Gujr: "gu", Guru: "pa", Orya: "or", Sinh: "si", Arab: "und-Arab",
}).map(([script, lang]) => [new RegExp(`\\p{Script=${script}}`, "u"), lang]);

// langOf guesses a lang attribute from the script, for the choice of font and of a screen reader's voice.
export const langOf = text => scripts.find(([letters]) => letters.test(text))?.[1];

const languages = new Intl.DisplayNames("en", { type: "language" });
const scriptNames = new Intl.DisplayNames("en", { type: "script" });

export function languageName(tag) {
  const [language, script] = tag.split("-");
  if (language === "und") return /^[A-Za-z]{4}$/.test(script ?? "") ? `${scriptNames.of(script)} script` : "no language";
  return languages.of(language) + (script === "Latn" ? " in Latin letters" : "");
}

const segmenter = new Intl.Segmenter(undefined, { granularity: "grapheme" });

// ranges gives a function from a span in code points to one in UTF-16 units, widened to whole letter clusters.
export function ranges(text) {
  const units = [0];
  for (const point of text) units.push(units.at(-1) + point.length);
  const clusters = segmenter.segment(text);
  return ({ start, end }) => {
    const first = clusters.containing(units[start]), last = clusters.containing(units[end] - 1);
    return first && last ? [first.index, last.index + last.segment.length] : [0, 0];
  };
}

export function shortened(text, units) {
  return text.length <= units ? text : text.slice(0, segmenter.segment(text).containing(units).index) + "…";
}
