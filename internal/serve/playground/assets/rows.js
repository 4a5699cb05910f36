// A scored file's rows, a page at a time.
import { enter } from "./comment.js";
import { decide, labelsOf } from "./decide.js";
import { $, el, fill, isolated, written } from "./dom.js";
import { shortened } from "./language.js";
import { number, score, warningOf } from "./wording.js";

const pageRows = 20, textUnits = 300, cellUnits = 40, otherColumns = 4;

let sheet, listed, first;

export function listRows(given) {
  sheet = given;
  const order = $("order").value, show = $("show").value;
  listed = (order === "file" ? sheet.records : sheet.byScore)
    .filter(({ state, result }) => show === "all" || show === state || show === "warned" && result.warning);
  if (order === "lowest") listed.reverse();
  turnTo(0);
}

function turnTo(start) {
  if (start < 0 || start >= Math.max(listed.length, 1)) return;
  first = start;
  const page = listed.slice(first, first + pageRows);
  fill($("rows"), page.map(row));
  fill($("place"), page.length > 0 ? `${number(first + 1)} to ${number(first + page.length)} of ${number(listed.length)}` : "No such rows");
  // A button that is truly disabled would lose the keyboard's focus.
  $("previous").ariaDisabled = first === 0;
  $("next").ariaDisabled = first + pageRows >= listed.length;
}

function row(record) {
  const { columns, model, threshold } = sheet, cells = sheet.rows[record.index];
  const cell = name => cells[columns.indexOf(name)] ?? "";
  const text = cell(sheet.text_column), warned = warningOf(record.result);
  const label = record.state !== "flagged" && warned?.instead || labelsOf(decide(model, record.result, threshold)).join(", ");
  const others = columns.filter(name => name !== sheet.text_column).slice(0, otherColumns).filter(cell);
  const explain = () => {
    enter(text, cell(sheet.context_column), cell);
    $("text").focus();
  };
  return el("tr", { class: record.state },
    el("th", { scope: "row" }, el("button", { type: "button", "aria-label": `Explain row ${record.index + 1}`, onclick: explain }, String(record.index + 1))),
    el("td", {}, written(shortened(text, textUnits)), el("small", {},
      others.map((name, i) => [i > 0 && " · ", isolated(shortened(name, cellUnits)), ": ", isolated(shortened(cell(name), cellUnits))]))),
    el("td", { class: "n" }, score(record.score), el("div", { class: "label" }, isolated(label)), warned && el("small", {}, warned.short)));
}

for (const id of ["show", "order"]) $(id).addEventListener("change", () => listRows(sheet));
$("previous").addEventListener("click", () => turnTo(first - pageRows));
$("next").addEventListener("click", () => turnTo(first + pageRows));
