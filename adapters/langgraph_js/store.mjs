// `SqliteSaver` in the run's folder, with its writes shown to the harness.

import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { damagedJson, rewriteNewestRow, watchWrites } from "#resume-conformance";

/** @import { AgentRun, Damage, Run } from "#resume-conformance/types" */

/** @param {Run | AgentRun} run */
const database = (run) => `${run.store}/checkpoints.sqlite`;

/** @param {Run | AgentRun} run */
export function openSaver(run) {
  const saver = SqliteSaver.fromConnString(database(run));
  watchWrites(run, saver, "put", "putWrites");
  return saver;
}

/** @param {Run | AgentRun} run @param {Damage} damage */
export function damageNewest(run, damage) {
  /** @param {string} text */
  const damaged = (text) => Buffer.from(damagedJson(text, damage, "channel_values"));
  return rewriteNewestRow(database(run), "checkpoints", "checkpoint", damaged, {
    order: "checkpoint_id",
  });
}
