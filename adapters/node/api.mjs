// What a JavaScript adapter imports from "#resume-conformance". Its types are in types.d.ts.

import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

/** @import { Asked, Damage, Outcome, Run, State } from "#resume-conformance/types" */

/** The framework has no API for this. */
export class Unsupported extends Error {}

/** The adapter or its settings are wrong. The trial is an `error` with just this message. */
export class AdapterMistake extends Error {}

/** The framework says that the run is complete. @param {State | null} [state] @returns {Outcome} */
export function finished(state) {
  return { status: "finished", state };
}

/** The run waits for answers. @param {Asked[]} questions @returns {Outcome} */
export function parked(questions) {
  return { status: "parked", questions };
}

/**
 * The framework has the run on record as failed. Let any other error simply propagate.
 * @param {unknown} reason A text or an error. @returns {Outcome}
 */
export function failed(reason) {
  return { status: "failed", reason };
}

/**
 * Wraps asynchronous methods of a store in `run.writing`. Where one calls another, that is one write.
 * @template {Record<string, any>} Store
 * @param {Pick<Run, "writing">} run @param {Store} store @param {(keyof Store & string)[]} methods
 */
export function watchWrites(run, store, ...methods) {
  const writing = new AsyncLocalStorage();
  for (const name of methods) {
    const method = store[name].bind(store);
    /** @param {unknown[]} given */
    const watched = (...given) =>
      writing.getStore()
        ? method(...given)
        : run.writing(name, () => writing.run(true, method, ...given));
    Object.assign(store, { [name]: watched });
  }
}

/**
 * A JSON checkpoint with the damage done.
 * @param {string} text @param {Damage} damage @param {string} stateKey Holds the workflow's state.
 */
export function damagedJson(text, damage, stateKey) {
  if (damage === "cut") return text.slice(0, text.length / 2);
  const document = JSON.parse(text);
  if (damage === "empty") return Array.isArray(document) ? "[]" : "{}";
  if (!(stateKey in document)) throw new AdapterMistake(`the checkpoint has no key ${stateKey}.`);
  return JSON.stringify({ ...document, [stateKey]: undefined });
}

/**
 * Damages a checkpoint that is one JSON file, and says whether there was one.
 * @param {string} file @param {Damage} damage @param {string} stateKey
 */
export function damageFile(file, damage, stateKey) {
  if (!existsSync(file)) return false;
  writeFileSync(file, damagedJson(readFileSync(file, "utf8"), damage, stateKey));
  return true;
}

/**
 * Rewrites one column of a SQLite table's last row by `order`, and says whether there was one.
 * `read` is SQL that gives the column as a text.
 * @param {string} file @param {string} table @param {string} column
 * @param {(text: string) => string | Uint8Array} rewrite
 */
export async function rewriteNewestRow(
  file,
  table,
  column,
  rewrite,
  { order = "rowid", read = `CAST(${column} AS TEXT)` } = {},
) {
  if (!existsSync(file)) return false;
  const { DatabaseSync } = await import("node:sqlite");
  const database = new DatabaseSync(file);
  try {
    // A framework makes its tables with its first write. A wrong name in a full one throws.
    if (!database.prepare("SELECT 1 FROM sqlite_master").get()) return false;
    const newest = `SELECT rowid AS id, ${read} AS text FROM ${table} ORDER BY ${order} DESC`;
    const row = database.prepare(newest).get();
    const update = database.prepare(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`);
    if (row) update.run(rewrite(String(row.text)), Number(row.id));
    return Boolean(row);
  } finally {
    database.close();
  }
}
