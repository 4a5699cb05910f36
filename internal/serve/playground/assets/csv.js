// Writes a scored file as `tameez score --format csv` does, after a byte order mark for Excel.
import { decide } from "./decide.js";

const unsignedNumber = /^(\d+(\.\d*)?|\.\d+)([eE]-?\+?\d+)?$/;

function isFormula(cell) {
  const trimmed = cell.replace(/^[\0- ]+/, ""); // as spreadsheets may
  return trimmed.length > 1 && (/^[=@]/.test(trimmed) || /^[+-]/.test(trimmed) && !unsignedNumber.test(trimmed.slice(1)));
}

function uniqueNames(existing, added) {
  const taken = new Set(existing.map(name => name.toLowerCase()));
  return added.map(base => {
    let name = base;
    for (let suffix = 2; taken.has(name.toLowerCase()); suffix++) name = `${base}_${suffix}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

// toCSV gives the file, and how many of its cells got an apostrophe lest a spreadsheet run them.
export function toCSV(model, { columns, rows, results }, threshold) {
  let defused = 0;
  const write = cell => {
    const formula = isFormula(cell);
    if (formula) defused++;
    return formula || /^ |[,"\n\r;\t]/.test(cell) ? `"${formula ? "'" : ""}${cell.replaceAll('"', '""')}"` : cell;
  };
  const line = cells => cells.map(write).join(",") + "\n";
  const several = model.kind === "several_labels", scoreNames = [...model.labels, ...model.attributes];
  const ours = ["label", ...several ? ["labels"] : [], ...scoreNames, "warning"].map(name => "tameez_" + name);
  const header = line([...columns, ...uniqueNames(columns, ours)]);
  const lines = results.map((result, i) => {
    const { label, labels } = decide(model, result, threshold);
    return line([...rows[i], label, ...several ? [labels.join(";")] : [], ...scoreNames.map(name => result.scores[name].toFixed(6)), result.warning ?? ""]);
  });
  return { blob: new Blob(["\ufeff", header, lines.join("")], { type: "text/csv;charset=utf-8" }), defused };
}
