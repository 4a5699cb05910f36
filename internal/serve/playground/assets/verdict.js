// A comment's label, action and scores.
import { labelsOf, overall } from "./decide.js";
import { caption, el, isolated, warning } from "./dom.js";
import { score, warningOf } from "./wording.js";

const actions = { allow: "Allow", review: "Send for review", block: "Block" };

const shownLabel = result => warningOf(result)?.instead ?? labelsOf(result).join(", ");

export const spoken = result => [shownLabel(result), actions[result.action], warningOf(result)?.long].filter(Boolean).join(". ");

export function verdict(model, result) {
  const warned = warningOf(result);
  return [
    el("p", { class: "outcome" }, el("strong", {}, isolated(shownLabel(result))),
      result.action && el("span", { class: `action ${result.action}` }, actions[result.action])),
    warned && warning(warned.long),
    warned?.instead ? el("details", {}, el("summary", {}, "Scores, which say little here"), bars(model, result)) : bars(model, result),
  ];
}

function bars(model, result) {
  const thresholds = new Map(Object.entries(model.thresholds));
  const rows = [...model.labels, ...model.attributes].map(name => {
    const value = result.scores[name], threshold = thresholds.get(name);
    const wins = model.kind === "many_classes" && name === result.label && name !== model.harmless;
    return bar(name, value, threshold, wins || value >= threshold);
  });
  if (model.kind === "many_classes" && model.harmless) {
    rows.unshift(bar(`any but ${model.harmless}`, overall(model, result), thresholds.get("risk"), result.label !== model.harmless));
  }
  const heading = (text, kind) => el("span", { role: "columnheader", class: kind }, text);
  return [
    el("div", { class: "scores", role: "table", "aria-label": "Scores" },
      el("div", { role: "row" }, heading("Label"), el("span", { "aria-hidden": true }), heading("Score", "n"), heading(thresholds.size > 0 && "Threshold", "n")), rows),
    model.kind === "many_classes" && caption("These classes compete for the label, so none has a threshold to pass alone."),
    model.attributes.length > 0 && caption("Only the score for ", isolated(model.labels[0]), " decides the label. A mark on a bar is its threshold."),
  ];
}

function bar(name, value, threshold, raised) {
  return el("div", { role: "row", class: raised && "raised" },
    el("span", { role: "rowheader" }, isolated(name)),
    el("span", { class: threshold ? "bar limited" : "bar", "aria-hidden": true, "--score": value, "--threshold": threshold }),
    el("span", { role: "cell", class: "n" }, score(value)),
    el("span", { role: "cell", class: "n limit" }, threshold && score(threshold)));
}
