// Takes a file, and has the server read and score it.
import { newest, Problem, scoreFile } from "./api.js";
import { $, el, fill, showProblem } from "./dom.js";
import { shortened } from "./language.js";
import { showScored } from "./scored.js";
import { count, size } from "./wording.js";

const nextSignal = newest();
let model, limits, file;

export function use(chosen, serverLimits) {
  [model, limits] = [chosen, serverLimits];
  fill($("file-limits"), `CSV, TSV, JSON, text or xlsx, of up to ${size(limits.body_bytes)} and ${count(limits.file_rows, "row")}`);
  if (!model.reads_context) offer($("context-column"), []);
  if (file) score();
}

function take(given) {
  file = given;
  $("reading").hidden = false;
  $("reading").reset();
  fill($("file-name"), file.name);
  forgetColumns();
  score();
}

// offer lists columns by number, as a name may itself be a number. The first option leaves the choice to the server.
function offer(select, columns, first) {
  const chosen = select.value;
  select.parentElement.hidden = columns.length < 2;
  fill(select, el("option", { value: "" }, first),
    columns.map((name, i) => el("option", { value: i + 1, selected: chosen === String(i + 1) }, shortened(name, 60) || `Column ${i + 1}`)));
}

function offerColumns({ columns, text_column, context_column }) {
  const unasked = (select, found, otherwise) => select.value ? "Detect" : found ? `${shortened(found, 60)} (detected)` : otherwise;
  offer($("text-column"), columns, unasked($("text-column"), text_column, "Choose…"));
  offer($("context-column"), model.reads_context ? columns : [], unasked($("context-column"), context_column, "None"));
}

const forgetColumns = () => offerColumns({ columns: [] });

async function read() {
  if (file.size > limits.body_bytes) {
    throw new Problem(`This file has ${size(file.size)}, and the server takes up to ${size(limits.body_bytes)}. Gzip it, split it, or use “tameez score”, which has no limit.`);
  }
  return file.arrayBuffer().catch(() => {
    throw new Problem("The file could not be read. It may be a folder, or may have changed since you chose it: choose it again.");
  });
}

async function score() {
  const signal = nextSignal();
  $("scored").hidden = true;
  fill($("file-problem"));
  fill($("file-status"), "Scoring…");
  try {
    const options = [...new FormData($("reading"))].filter(([, value]) => value !== "");
    const answer = await scoreFile(model, await read(), options, signal);
    offerColumns(answer);
    showScored(model, answer, file.name);
  } catch (problem) {
    if (signal.aborted) return;
    fill($("file-status"));
    if (problem.columns?.length > 1) offerColumns(problem);
    if (problem.columns?.length > 1 && !$("text-column").value) {
      fill($("file-status"), "Which column holds the comments? Choose it above.");
      $("text-column").focus();
    } else {
      showProblem($("file-problem"), problem, score);
    }
  }
}

$("file").addEventListener("change", ({ target }) => {
  if (target.files.length > 0) take(target.files[0]);
  target.value = ""; // or the same file could not be chosen again
});
$("reading").addEventListener("submit", event => event.preventDefault());
$("reading").addEventListener("change", ({ target }) => {
  if (!target.name.endsWith("_column")) forgetColumns();
  score();
});

// A file may be dropped anywhere, as one that missed its mark would replace the page.
const holdsFiles = event => event.dataTransfer.types.includes("Files");
addEventListener("dragover", event => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  $("drop").classList.add("over");
});
addEventListener("dragleave", () => $("drop").classList.remove("over"));
addEventListener("drop", event => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  $("drop").classList.remove("over");
  const { files } = event.dataTransfer;
  if (!model || files.length === 0) return;
  if (files.length === 1) take(files[0]);
  else showProblem($("file-problem"), new Problem("Drop one file at a time."));
  $("drop").scrollIntoView();
});
