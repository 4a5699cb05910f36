// The histogram of a file's scores.
import { $, el, fill } from "./dom.js";
import { count, number } from "./wording.js";

const binCount = 20;
const stateNames = { unjudged: "not judged", flagged: "flagged", unflagged: "not flagged" }, states = Object.keys(stateNames);

export function drawHistogram(records, threshold) {
  const bins = Array.from({ length: binCount }, () => ({ rows: 0, unjudged: 0, flagged: 0, unflagged: 0 }));
  for (const { score, state } of records) {
    const bin = bins[Math.min(Math.floor(score * binCount), binCount - 1)];
    bin.rows++;
    bin[state]++;
  }
  const tallest = Math.max(...bins.map(bin => bin.rows));
  const describe = (bin, i) => `${i / binCount} to ${(i + 1) / binCount}: ${count(bin.rows, "row")}`;
  const plot = $("histogram");
  plot.classList.toggle("limited", threshold !== undefined);
  plot.style.setProperty("--threshold", threshold ?? 0);
  plot.ariaLabel = bins.flatMap((bin, i) => bin.rows > 0 ? describe(bin, i) : []).join("; ");
  const present = states.filter(state => bins.some(bin => bin[state] > 0));
  fill($("legend"), present.length > 1 && present.toReversed().map(state => el("span", {}, el("span", { class: state }), stateNames[state])));
  fill(plot, bins.map((bin, i) => el("div", { class: "bin", title: describe(bin, i) },
    bin.rows > 0 && el("small", {}, number(bin.rows)),
    states.map(state => bin[state] > 0 && el("div", { class: state, "--share": bin[state] / tallest })))));
}
