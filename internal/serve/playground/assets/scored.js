// A scored file at a threshold: all that follows from it is worked out here, with no request.
import { toCSV } from "./csv.js";
import { alarms, hasThreshold, labelsOf, overall, ownThreshold } from "./decide.js";
import { $, el, fill, isolated, warning } from "./dom.js";
import { drawHistogram } from "./histogram.js";
import { listRows } from "./rows.js";
import { count, number, sentence, unjudged, warningOf } from "./wording.js";

// sheet is the server's answer, with its model, name, threshold and a record for each row.
let sheet;

export function showScored(model, answer, name) {
  const raising = new Set(alarms(model));
  const records = answer.results.map((result, index) => ({
    index, result, score: overall(model, result), state: "", flaggedByModel: labelsOf(result).some(label => raising.has(label)),
  }));
  sheet = { ...answer, model, name, records, byScore: records.toSorted((a, b) => b.score - a.score) };
  if (records.length === 0) return fill($("file-status"), "The file has no rows.");
  $("scored").hidden = false;
  $("slider").hidden = $("threshold-controls").hidden = !hasThreshold(model);
  $("show").value = "all";
  for (const option of $("show").options) option.disabled = option.value.endsWith("flagged") && !hasThreshold(model);
  fill($("file-notes"), warnings(answer.results), answer.notes.map(note => warning(sentence(note))));
  fill($("file-shape"), answer.columns.length === 1 && "The file was read as one column. If it has more, set its format or separator above.");
  fill($("chart-title"), "Rows by their score for ", scoreName(model));
  setThreshold(null);
}

function scoreName(model) {
  if (model.kind === "many_classes") return model.harmless ? ["any class but ", isolated(model.harmless)] : "their own label";
  return alarms(model).length > 1 ? "the strongest label" : isolated(alarms(model)[0]);
}

function warnings(results) {
  return [...Map.groupBy(results.filter(result => result.warning), result => result.warning).values()].map(rows => {
    const { short, long } = warningOf(rows[0]);
    return warning(el("strong", {}, `${count(rows.length, "row")}: ${short}.`), " ", long);
  });
}

function summary({ model, records, results }) {
  if (!hasThreshold(model)) {
    const groups = [...Map.groupBy(results, result => warningOf(result)?.instead ?? result.label)];
    return [`${count(records.length, "row")}: `, groups.map(([label, rows], i) => [i > 0 && ", ", `${number(rows.length)} `, isolated(label)]), "."];
  }
  const [flagged, unread] = ["flagged", "unjudged"].map(state => records.filter(record => record.state === state).length);
  return [
    el("strong", {}, number(flagged)), ` of ${count(records.length, "row")} ${flagged === 1 ? "is" : "are"} `,
    model.harms.length > 0 ? "flagged" : ["labelled ", isolated(alarms(model).join(" or "))], ` (${(100 * flagged / records.length).toFixed(1)}%)`,
    unread > 0 && `, and ${number(unread)} more could not be judged`, ".",
  ];
}

// setThreshold takes null for the model's own, and leaves alone the field that is being typed in.
function setThreshold(threshold, typed = false) {
  sheet.threshold = threshold;
  for (const record of sheet.records) {
    const flagged = threshold === null ? record.flaggedByModel : record.score >= threshold;
    record.state = flagged ? "flagged" : unjudged(record.result) ? "unjudged" : "unflagged";
  }
  const shown = threshold ?? ownThreshold(sheet.model);
  $("slider").value = shown ?? 0.5;
  if (!typed) $("threshold").value = shown === undefined ? "" : +shown.toPrecision(4);
  $("threshold").ariaInvalid = false;
  fill($("threshold-note"), threshold !== null ? `Rows are labelled as by tameez score --threshold ${threshold}.`
    : shown === undefined ? "The model has a threshold for each label. Move the slider to set one for all." : "This is the model’s own threshold.");
  fill($("file-status"), summary(sheet));
  fill($("saved"));
  drawHistogram(sheet.records, shown);
  listRows(sheet);
}

$("slider").addEventListener("input", ({ target }) => setThreshold(Math.max(target.valueAsNumber, +target.step)));
$("own-threshold").addEventListener("click", () => setThreshold(null));
$("threshold").addEventListener("input", ({ target }) => {
  if (target.valueAsNumber > 0 && target.valueAsNumber <= 1) return setThreshold(target.valueAsNumber, true);
  target.ariaInvalid = true;
  fill($("threshold-note"), `A threshold is above 0 and at most 1. The rows still follow ${sheet.threshold ?? "the model’s own"}.`);
});
$("download").addEventListener("click", () => {
  const { blob, defused } = toCSV(sheet.model, sheet, sheet.threshold);
  const href = URL.createObjectURL(blob), download = sheet.name.replace(/(\.[^.]+)?(\.gz)?$/i, "") + "-scored.csv";
  el("a", { href, download }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
  fill($("saved"), `${count(sheet.rows.length, "row")} went to `, isolated(download), ".",
    defused > 0 && ` An apostrophe was put before ${count(defused, "cell")} that a spreadsheet would run as a formula.`);
});
