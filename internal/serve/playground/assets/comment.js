// Scores a comment as it is typed.
import { newest, Problem, scoreComment } from "./api.js";
import { details } from "./details.js";
import { $, el, fill, isolated, showProblem } from "./dom.js";
import { examples } from "./examples.js";
import { langOf } from "./language.js";
import { spoken, verdict } from "./verdict.js";
import { size } from "./wording.js";

// Pauses in milliseconds. A phone's keyboard may compose a word for good, so composing only lengthens the pause.
const quickPause = 120, longPause = 500;

const nextSignal = newest();
const bytes = text => new TextEncoder().encode(text).length;
const featureInputs = () => [...$("features").querySelectorAll("input")];
let model, limits, timer;

export function use(chosen, serverLimits) {
  [model, limits] = [chosen, serverLimits];
  const typed = new Map(featureInputs().map(input => [input.name, input.value]));
  $("context-field").hidden = !model.reads_context;
  $("features").hidden = model.features.length === 0;
  fill($("features"), model.features.map(name =>
    el("label", {}, isolated(name), el("input", { name, value: typed.get(name), size: 12, placeholder: "Unknown", autocomplete: "off" }))));
  schedule(0);
}

// enter fills in the fields. feature gives the value for a feature's name.
export function enter(text, context = "", feature = () => "") {
  $("text").value = text;
  $("context").value = context;
  for (const input of featureInputs()) input.value = feature(input.name);
  schedule(0);
}

function schedule(pause) {
  clearTimeout(timer);
  timer = setTimeout(score, pause, nextSignal());
  setBusy(true);
}

function setBusy(busy) {
  for (const id of ["verdict", "details"]) $(id).ariaBusy = busy;
}

function read() {
  const comment = { text: $("text").value.toWellFormed(), context: model.reads_context ? $("context").value.toWellFormed() : "" };
  if (model.features.length > 0) comment.meta = Object.fromEntries(featureInputs().map(input => [input.name, input.value.trim() || null]));
  return comment;
}

function show(text, result, whyNoWeights) {
  fill($("comment-problem"));
  $("comment-hint").hidden = text !== "";
  fill($("verdict"), result && verdict(model, result));
  fill($("details"), result && details(text, result, whyNoWeights));
  fill($("comment-status"), result && spoken(result));
  setBusy(false);
}

async function score(signal) {
  const comment = read(), { text, context } = comment;
  for (const field of [$("text"), $("context")]) field.lang = langOf(field.value) ?? "en";
  if (text === "") return show(text);
  try {
    if (Math.max(bytes(text), bytes(context)) > limits.comment_bytes) {
      throw new Problem(`That is too long: this server takes comments of up to ${size(limits.comment_bytes)}.`);
    }
    const include = ["matches", "normalized"], explain = [...include, "explanation"];
    if (bytes(text + context) > model.explain_bytes) {
      show(text, await scoreComment(model, comment, include, signal), `This model weighs words in texts of up to ${size(model.explain_bytes)}.`);
    } else if (model.batched) {
      await scoreThenExplain(comment, include, signal);
    } else {
      show(text, await scoreComment(model, comment, explain, signal));
    }
  } catch (problem) {
    if (signal.aborted) return;
    show(text);
    showProblem($("comment-problem"), problem, () => {
      $("text").focus();
      schedule(0);
    });
  }
}

// scoreThenExplain shows a costly model's scores at once, as its weights take seconds and may be refused.
async function scoreThenExplain(comment, include, signal) {
  const result = await scoreComment(model, comment, include, signal);
  show(comment.text, result, "Weighing the words…");
  let whyNoWeights;
  try {
    result.explanation = (await scoreComment(model, comment, ["explanation"], signal)).explanation;
  } catch (problem) {
    whyNoWeights = `The words could not be weighed. ${problem.message}`;
  }
  if (!signal.aborted) fill($("details"), details(comment.text, result, whyNoWeights));
}

$("fields").addEventListener("input", event => schedule(event.isComposing || model.batched ? longPause : quickPause));
fill($("examples"), Object.entries(examples).map(([tone, comments]) =>
  el("div", { role: "group", "aria-label": `${tone} examples` }, el("span", { "aria-hidden": true }, `${tone} examples`),
    Object.entries(comments).map(([language, text]) => el("button", { type: "button", onclick: () => enter(text) }, language)))));
