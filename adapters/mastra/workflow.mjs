// A Mastra workflow on the default engine and `LibSQLStore`.

import { setTimeout } from "node:timers/promises";
import { Mastra } from "@mastra/core";
import { failed, finished, parked } from "#resume-conformance";
import { workflowOf } from "./steps.mjs";
import { damageNewest, openStore } from "./store.mjs";

/** @import { Adapter, Asked, Damage, Run } from "#resume-conformance/types" */

/** @implements {Adapter} */
export default class Workflow {
  supports = [
    "questions-in-one-step",
    "parallel",
    "parallel-questions",
    "dynamic-fan-out",
    "switch",
    "loop",
    "nested",
    "typed-state",
    "concurrent-replies",
    "concurrent-recovery",
    "write-faults",
    "named-start",
    "changing-question",
    "renamed-step",
  ];
  lacks = {
    "questions-at-once": "a step is suspended once at a time",
    "fork-with-answer": "`timeTravel` takes `resumeData` only for a step that is suspended",
    breakpoint: "a run pauses only where a step calls `suspend`",
  };
  recoveryDelay = Number(process.env.MASTRA_AGENT_THREAD_LEASE_TTL_MS) / 1000;
  /** @type {any} */
  workflow;

  /** @param {Run} run */
  async open(run) {
    const workflows = { main: workflowOf(run, "main", run.blocks) };
    this.workflow = new Mastra({ workflows, storage: await openStore(run) }).getWorkflow("main");
  }

  /** @param {Run} run */
  start(run) {
    return this.call(run, "start", { inputData: {} });
  }

  /** Only an active run is restarted, once its lease has ended. @param {Run} run */
  async recover(run) {
    for (;;) {
      const stored = await this.workflow.getWorkflowRunById(run.id);
      if (!stored) throw new Error("getWorkflowRunById finds no such run");
      if (["success", "failed", "suspended"].includes(stored.status)) return outcome(stored);
      try {
        return await this.call(run, "restart");
      } catch (/** @type {any} */ error) {
        if (error.id !== "WORKFLOW_RESTART_RUN_OWNED") throw error;
        await setTimeout(Math.max(Date.parse(error.details.leaseExpiresAt) - Date.now(), 0) || 50);
      }
    }
  }

  /** @param {Run} run @param {Asked} asked @param {string} answer */
  reply(run, asked, answer) {
    return this.call(run, "resume", { ...asked.address, resumeData: { answer } });
  }

  /** @param {Run} run @param {string} answer */
  replyUnaddressed(run, answer) {
    return this.call(run, "resume", { resumeData: { answer } });
  }

  /** @param {Run} run @param {Asked} asked */
  fork(run, asked) {
    return this.call(run, "timeTravel", { step: asked.address.step });
  }

  /** @param {Run} run @param {Damage} damage */
  damageStore(run, damage) {
    return damageNewest(run, damage);
  }

  /** @param {Run} run @param {string} method @param {object} [options] */
  async call(run, method, options) {
    const handle = await this.workflow.createRun({ runId: run.id });
    return outcome(await handle[method](options));
  }
}

/** @param {any} result Of a call, or as it is stored. */
function outcome({ status, result, error, steps }) {
  if (status === "success") return finished(result);
  if (status !== "suspended") return failed(error ?? `the run's status is ${status}`);
  const waiting = Object.entries(steps).filter(
    ([id, step]) => step.status === "suspended" && !id.includes("."),
  );
  return parked(
    waiting.map(([id, { suspendPayload }]) => ({
      prompt: suspendPayload.prompt,
      address: {
        step: [id, ...(suspendPayload.__workflow_meta?.path ?? [])],
        forEachIndex: suspendPayload.index,
      },
    })),
  );
}
