// Calls the server, and puts its errors in plain words.
import { sentence } from "./wording.js";

// A Problem is passing if the same request may succeed later. Its columns are those to choose a file's text from.
export class Problem extends Error {
  constructor(message, { passing = false, columns } = {}) {
    super(message);
    Object.assign(this, { passing, columns });
  }
}

// events tells of "keywanted", and of "swapped" when a model's hash is not the one that was listed.
export const events = new EventTarget();

let key = "";

export const hasKey = () => key !== "";

export function useKey(given) {
  key = given.trim();
}

function problemOf(status, error) {
  if (status === 401) {
    events.dispatchEvent(new Event("keywanted"));
    return new Problem(key ? "The server did not accept that key." : "The server now asks for a key.");
  }
  if (status === 429 || status === 503) return new Problem("The server is too busy just now. Try again in a moment.", { passing: true });
  const message = error?.message ? sentence(error.message) : `The server’s answer could not be read (status ${status}).`;
  return new Problem(message, { passing: !error || status === 408 || status >= 500, columns: error?.columns });
}

async function call(path, request = {}) {
  if (/[^!-~]/.test(key)) throw problemOf(401); // a header cannot hold it
  const response = await fetch(path, { ...request, cache: "no-store", headers: key ? { "X-Api-Key": key } : {} }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  request.signal?.throwIfAborted();
  if (!response) throw new Problem("The server cannot be reached. Check that it is still running.", { passing: true });
  if (!response.ok || !answer) throw problemOf(response.status, answer?.error);
  return answer;
}

async function ask(model, path, body, signal) {
  const answer = await call(path, { method: "POST", body, signal });
  if (answer.model === model.hash) return answer;
  events.dispatchEvent(new Event("swapped"));
  throw new Problem("The server has changed its model.", { passing: true });
}

export const listModels = () => call("v1/models");

export async function scoreComment(model, comment, include, signal) {
  return (await ask(model, "v1/score", JSON.stringify({ model: model.name, comments: [comment], include }), signal)).results[0];
}

export function scoreFile(model, bytes, options, signal) {
  return ask(model, "v1/score/file?" + new URLSearchParams([["model", model.name], ...options]), bytes, signal);
}

// newest gives a function that aborts its last signal and makes another, so that no answer overwrites a later one.
export function newest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
