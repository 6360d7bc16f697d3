// Drives the framework the way its docs say, with no guard, lock, retry or validation of its own.
// Each start, recovery and answer is a new process. Let the framework's errors through.

import { finished, parked } from "#resume-conformance";
// REPLACE with your framework.
import { Agent } from "./sample_agent.mjs";

/** @import { AgentAdapter, AgentRun, Decision } from "#resume-conformance/types" */

/** @implements {AgentAdapter} */
export default class ToolAgentAdapter {
  kind = "agent";
  // REPLACE with why your framework lacks an ability, and list those that it has in `supports`.
  lacks = { streaming: "the agent reads whole answers" };

  /** @param {AgentRun} run */
  start(run) {
    return this.sendMessage(run, run.message);
  }

  /** @param {AgentRun} run @param {string} text */
  async sendMessage(run, text) {
    // REPLACE with the call that sends the user's message on a thread.
    return outcome(await build(run).say(text, run.signal));
  }

  /** @param {AgentRun} run */
  async recover(run) {
    // REPLACE with the documented way to go on after a crash. If there is none, delete this
    // method and give the reason in lacks["kill-in-step"].
    return outcome(await build(run).resume(run.signal));
  }

  /** @param {AgentRun} run @param {Decision[]} decisions */
  async decide(run, decisions) {
    // REPLACE with the call that approves and rejects tool calls, or delete this method.
    const approvals = decisions.map(({ asked, approved }) => [asked.address, approved]);
    return outcome(await build(run).answer(Object.fromEntries(approvals), run.signal));
  }
}

/** @param {AgentRun} run */
function build(run) {
  // REPLACE: build the agent on the model at `run.modelUrl`, with its store in `run.store`.
  return new Agent(run.modelUrl, run.tools, `${run.store}/${run.id}.json`);
}

/** @param {{id: string, order: string}[]} waiting */
function outcome(waiting) {
  // REPLACE: say only what the framework says.
  const questions = waiting.map(({ id, order }) => ({ prompt: order, address: id }));
  return questions.length ? parked(questions) : finished();
}
