// Mastra's `Agent` inside `createDurableAgent`, with the checkpoints that crash recovery needs.

import { setTimeout } from "node:timers/promises";
import { createDurableAgent } from "@mastra/core/agent/durable";
import MastraAgent, { lacks, outcome } from "./agent.mjs";

/** @import { Config } from "@mastra/core" */
/** @import { Agent } from "@mastra/core/agent" */
/** @import { AgentAdapter, AgentRun } from "#resume-conformance/types" */

/** @implements {AgentAdapter} */
export default class DurableAgent extends MastraAgent {
  lacks = lacks;
  // The default lease. On a busy machine, a live run would lose a shorter one.
  recoveryDelay = 15;

  /** @param {Agent} agent @returns {Config} */
  settings(agent) {
    return { agents: { main: createDurableAgent({ agent }) }, recovery: { durableAgents: "auto" } };
  }

  /**
   * An abort ends a durable run for good. So on SIGTERM, Mastra's server shuts down instead.
   * @param {AgentRun} run
   */
  async open(run) {
    await super.open(run);
    const request = new AbortController();
    run.signal = request.signal;
    process.once("SIGINT", () => request.abort());
    process.once("SIGTERM", async () => {
      // With time to drain, the run would simply finish, and no recovery would be tested.
      await this.mastra?.shutdown({ drainTimeout: 0 });
      throw new Error("the process ends after mastra.shutdown()");
    });
  }

  /** @param {string} text @param {object} options */
  async stream(text, options) {
    return (await this.agent.stream(text, { ...options, closeOnSuspend: true })).output;
  }

  /** What a server does on boot, but with the run's output. @param {AgentRun} run */
  async recover(run) {
    const [active] = (await this.agent.listActiveRuns({ threadId: run.id })).runs;
    if (!active) return this.waiting(run);
    for (;;) {
      try {
        const { output } = await this.agent.recover(active.runId, { closeOnSuspend: true });
        return outcome(run, await output.getFullOutput());
      } catch (/** @type {any} */ error) {
        if (error.id !== "DURABLE_AGENT_RUN_ACTIVE") throw error;
        await setTimeout(Math.max(error.details.retryAt - Date.now(), 0));
      }
    }
  }

  /** @param {AgentRun} run */
  async waiting(run) {
    const [found] = (await this.agent.listSuspendedRuns({ threadId: run.id })).runs;
    if (!found) throw new Error("listActiveRuns and listSuspendedRuns find no run");
    const [suspendPayload] = found.toolCalls;
    return outcome(run, { finishReason: "suspended", suspendPayload, runId: found.runId });
  }
}
