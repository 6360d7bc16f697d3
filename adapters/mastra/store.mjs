// Mastra's store on a LibSQL file, with its writes of runs shown to the harness.

import { LibSQLStore } from "@mastra/libsql";
import { damagedJson, rewriteNewestRow, watchWrites } from "#resume-conformance";

/** @import { AgentRun, Damage, Run } from "#resume-conformance/types" */

// Those that save a run's progress, of which an older release has only some. A lease's writes are
// left out, since holding one back would end the lease.
const WRITES = /** @type {const} */ ([
  "persistWorkflowSnapshot",
  "updateWorkflowState",
  "updateWorkflowResults",
  "updateWorkflowRunHeader",
  "writeWorkflowRunCheckpoint",
  "appendWorkflowRunEntries",
  "mergeWorkflowRunStepResult",
]);

/** @param {Run | AgentRun} run */
const database = (run) => `${run.store}/mastra.db`;

/** @param {Run | AgentRun} run */
export async function openStore(run) {
  const storage = new LibSQLStore({ id: "store", url: `file:${database(run)}` });
  await storage.init();
  const runs = await storage.getStore("workflows");
  if (runs) watchWrites(run, runs, ...WRITES.filter((name) => name in runs));
  return storage;
}

/** @param {Run | AgentRun} run @param {Damage} damage */
export function damageNewest(run, damage) {
  /** @param {string} text */
  const damaged = (text) => damagedJson(text, damage, "context");
  return rewriteNewestRow(database(run), "mastra_workflow_snapshot", "snapshot", damaged, {
    order: "updatedAt",
    read: "json(snapshot)",
  });
}
