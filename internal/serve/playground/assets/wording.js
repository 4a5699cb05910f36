// Numbers and warnings, as the page says them.

export const number = n => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const score = x => x.toFixed(3);
export const signed = x => (x < 0 ? "−" : "+") + score(Math.abs(x));
export const sentence = text => text.charAt(0).toUpperCase() + text.slice(1) + ".";

export function size(bytes) {
  if (bytes >= 1 << 20) return `${+(bytes / (1 << 20)).toFixed(1)} MiB`;
  return bytes >= 1 << 10 ? `${+(bytes / (1 << 10)).toFixed(1)} KiB` : count(bytes, "byte");
}

// The instead of a warning takes the place of a label that would mislead.
const warnings = {
  unknown_script: {
    short: "unknown script", instead: "not judged",
    long: "Most of the text is in a script that the model never learnt. A low score does not mean that it is harmless, so a person should read it.",
  },
  empty: { short: "empty", instead: "no text", long: "There is no visible text to judge." },
  no_context: { short: "no context", long: "The model learnt with the comment that each one answers, and got none here, so its scores are less sure." },
};

export const warningOf = ({ warning }) => warning && (warnings[warning] ?? { short: warning, long: sentence(warning) });
export const unjudged = result => result.warning === "unknown_script";
