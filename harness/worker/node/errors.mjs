// Tells a framework's refusal from a mistake in the adapter or a missing API.

import { basename } from "node:path";
import { inspect } from "node:util";
import { AdapterMistake, Unsupported } from "../../../adapters/node/api.mjs";

export { AdapterMistake, Unsupported };

const MAX_TEXT = 400;
const WORKER = new URL(".", import.meta.url).href;

/** The addresses of the adapter's own modules. @type {Set<string>} */
export const adapterFiles = new Set();

/** Its type and its message. A framework may throw what is no Error. @param {any} error */
export function oneLine(error) {
  const unnamed = error instanceof Error && error.name === "Error";
  const name = unnamed ? error.constructor.name : error?.name;
  const text = String(error?.message ?? inspect(error)).replace(/\s+/g, " ");
  const line = `${name ?? "Error"}: ${text.trim()}`;
  return line.length > MAX_TEXT ? `${line.slice(0, MAX_TEXT)}...` : line;
}

/** For an error that says nothing about the framework's conduct. @param {unknown} error */
export function problemOf(error) {
  const unsupported = error instanceof Unsupported;
  if (unsupported || error instanceof AdapterMistake) {
    return { type: "problem", text: error.message, plain: true, unsupported };
  }
  console.error(error);
  return { type: "problem", text: oneLine(error) + ownPlace(error), plain: false };
}

/**
 * An accident in the adapter must not pass for the framework's loud refusal, even if the
 * framework wraps it in an error of its own.
 * @param {any} error @returns {unknown}
 */
export function mistakeIn(error, seen = new Set()) {
  if (!error || seen.has(error)) return undefined;
  if (error instanceof Unsupported || error instanceof AdapterMistake) return error;
  if (error.code === "ERR_MODULE_NOT_FOUND") return error;
  if (["TypeError", "ReferenceError"].includes(error.name) && ownPlace(error)) return error;
  const inner = [error.cause, ...(Array.isArray(error.errors) ? error.errors : [])];
  return inner.map((each) => mistakeIn(each, seen.add(error))).find(Boolean);
}

/** The line that threw it, if that is the adapter's or this worker's. @param {any} error */
function ownPlace(error) {
  const frame = /^ +at .*?(file:\S+|\/\S+):(\d+):\d+\)?$/m.exec(error?.stack ?? "");
  const [, file = "", line] = frame ?? [];
  const own = adapterFiles.has(file) || file.startsWith(WORKER);
  return own ? ` (${basename(file)}, line ${line})` : "";
}
