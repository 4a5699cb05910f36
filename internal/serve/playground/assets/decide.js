// Labels from scores, by the rule of `tameez score --threshold`. A threshold of null leaves the model's own decision.

export const hasThreshold = model => model.kind !== "many_classes" || Boolean(model.harmless);

// alarms names the labels that a row is flagged for. If none is known to be a harm, they are those that a threshold decides.
export function alarms(model) {
  if (model.kind === "many_classes") return model.harmless ? model.labels.filter(label => label !== model.harmless) : [];
  if (model.kind === "two_classes") return model.labels.slice(0, 1);
  return model.harms.length > 0 ? model.harms : model.labels;
}

// ownThreshold is undefined if no single one decides.
export function ownThreshold(model) {
  const names = model.kind === "many_classes" ? model.harms : alarms(model);
  const all = new Set(names.map(name => model.thresholds[name]));
  return all.size === 1 ? [...all][0] : undefined;
}

// overall is the score that a threshold is compared with. Unlike the risk, it is not raised for an unknown script.
export function overall(model, { label, scores }) {
  if (model.kind !== "many_classes") return Math.max(...alarms(model).map(name => scores[name]));
  return model.harmless ? Math.round(1e6 * (1 - scores[model.harmless])) / 1e6 : scores[label];
}

export const labelsOf = ({ label, labels }) => labels?.length > 0 ? labels : [label];

// strongest lets the server's label settle a tie, as the server saw the scores unrounded.
function strongest(labels, strength, serverLabel) {
  return labels.reduce((best, label) => strength(label) > strength(best) ? label : best, labels.includes(serverLabel) ? serverLabel : labels[0]);
}

// decide gives the label, and the labels of a model that has several.
export function decide(model, result, threshold) {
  if (threshold === null) return result;
  const { scores } = result;
  if (model.kind === "several_labels") {
    const labels = model.labels.filter(label => scores[label] >= threshold);
    return { labels, label: strongest(labels, label => scores[label], result.label) ?? "none" };
  }
  const flagged = overall(model, result) >= threshold;
  if (model.kind === "two_classes") return { label: model.labels[flagged ? 0 : 1] };
  const ratio = label => scores[label] / model.class_thresholds[model.labels.indexOf(label)];
  return { label: flagged ? strongest(alarms(model), ratio, result.label) : model.harmless };
}
