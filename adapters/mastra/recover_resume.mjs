// Mastra's plain `Agent`, with `recoverResume` for a crash that follows an answer.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Agent } from "@mastra/core/agent";
import { Unsupported } from "#resume-conformance";
import MastraAgent, { lacks, outcome } from "./agent.mjs";

/** @import { AgentAdapter, AgentRun, Decision } from "#resume-conformance/types" */

const UNANSWERED = "`recoverResume` finishes only a run that has taken an answer";
/** @param {AgentRun} run */
const answeredRun = (run) => `${run.store}/answered-run`;

/** @implements {AgentAdapter} */
export default class RecoverResume extends MastraAgent {
  lacks =
    "recoverResume" in Agent.prototype
      ? lacks
      : { ...lacks, "kill-in-step": "this release has no `recoverResume`" };
  // The lease of a resumed run, which has no setting.
  recoveryDelay = 60;

  /** @param {AgentRun} run @param {Decision[]} decisions */
  decide(run, decisions) {
    writeFileSync(answeredRun(run), decisions[0]?.asked.address.runId);
    return super.decide(run, decisions);
  }

  /** @param {AgentRun} run */
  async recover(run) {
    if (!existsSync(answeredRun(run))) throw new Unsupported(UNANSWERED);
    const runId = readFileSync(answeredRun(run), "utf8");
    for (;;) {
      try {
        return outcome(run, await (await this.agent.recoverResume({ runId })).getFullOutput());
      } catch (/** @type {any} */ error) {
        if (error.id === "AGENT_RESUME_NOTHING_TO_RECOVER") throw new Unsupported(UNANSWERED);
        if (error.id !== "AGENT_RESUME_ALREADY_CLAIMED") throw error;
        await setTimeout(1000);
      }
    }
  }
}
