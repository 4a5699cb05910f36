// Builds the page from text nodes, so that nothing a user wrote is ever parsed.
import { langOf } from "./language.js";

export const $ = id => document.getElementById(id);

// Controls, and the marks that would reorder the text around them. Each is one UTF-16 unit, as its stand-in is.
const unsafe = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export const safe = text => text.replace(unsafe, "\ufffd");

// fill replaces a node's children with elements, strings and lists of them, and leaves out those that are falsy.
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? safe(child) : child);
  }
  return node;
}

// el makes an element. An attribute such as --share is a property for the style sheet.
export function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

// isolated is a user's words within a line of ours, and written is a paragraph of them.
export const isolated = (text, lang = langOf(text)) => el("bdi", { lang }, text);
export const written = (text, parts = text) => el("p", { class: "written", dir: "auto", lang: langOf(text) }, parts);

export const caption = (...parts) => el("p", { class: "caption" }, parts);
export const warning = (...parts) => el("p", { class: "warning" }, parts);

export function showProblem(place, problem, retry) {
  fill(place, el("div", { class: "problem" }, problem.message,
    problem.passing && el("button", { type: "button", onclick: retry }, "Try again")));
}
