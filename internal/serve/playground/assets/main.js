// Finds the server's models, with a key if it wants one, and hands the chosen model to both tools.
import { events, hasKey, listModels, useKey } from "./api.js";
import * as comment from "./comment.js";
import { $, el, fill, isolated, showProblem } from "./dom.js";
import * as file from "./file.js";

let server;

function choose() {
  const model = server.models[$("model").selectedIndex];
  fill($("about"), "Model ", isolated(model.name), " (", isolated(model.recipe), `, ${model.hash}).`);
  comment.use(model, server.limits);
  file.use(model, server.limits);
}

async function connect() {
  fill($("server-problem"));
  try {
    server = await listModels();
  } catch (problem) {
    if (hasKey() || $("key-form").hidden) showProblem($("server-problem"), problem, connect);
    return;
  }
  const chosen = $("model").value, first = $("tools").hidden || !$("key-form").hidden;
  fill($("model"), server.models.map(({ name }) => el("option", { value: name, selected: name === chosen }, name)));
  $("model-choice").hidden = server.models.length < 2;
  $("key-form").hidden = true;
  $("tools").hidden = false;
  choose();
  if (first) $("text").focus({ preventScroll: true });
}

events.addEventListener("swapped", connect);
events.addEventListener("keywanted", () => {
  $("key-form").hidden = false;
  $("key").focus();
});
$("key-form").addEventListener("submit", event => {
  event.preventDefault();
  useKey($("key").value);
  $("key").value = "";
  connect();
});
$("model").addEventListener("change", choose);
connect();
