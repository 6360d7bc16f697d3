// Drives the framework the way its docs say, with no guard, lock, retry or validation of its own.
// Each start, recovery and reply is a new process. Let the framework's errors through.

import { finished, parked } from "#resume-conformance";
// REPLACE with your framework.
import { Graph } from "./sample_engine.mjs";

/** @import { Adapter, Asked, Link, Run, State } from "#resume-conformance/types" */

/** @implements {Adapter} */
export default class GraphAdapter {
  // REPLACE with what your framework has, and with why it lacks the rest.
  supports = ["questions-in-one-step", "switch", "loop"];
  lacks = { nested: "the engine has no sub-graphs", parallel: "the engine has no branches" };

  /** @param {Run} run */
  async start(run) {
    // REPLACE with the call that starts a run.
    return outcome(await build(run).run(run.id, run.defaults()));
  }

  /** @param {Run} run */
  async recover(run) {
    // REPLACE with the documented way to go on after a crash.
    return outcome(await build(run).resume(run.id));
  }

  /** @param {Run} run @param {Asked} asked @param {string} answer */
  async reply(run, asked, answer) {
    // REPLACE with the call that answers a question, or delete this method.
    return outcome(await build(run).answer(run.id, asked.prompt, answer));
  }
}

/** @param {Run} run */
function build(run) {
  // REPLACE: build the native workflow, on a store in the folder `run.store`.
  return new Graph(new Map(run.links.map((link) => [link.name, node(run, link)])), run.store);
}

/** @param {Run} run @param {Link} link @returns {import("./sample_engine.mjs").Node} */
function node(run, { name, node: step, next, chooses }) {
  if (step.type !== "step") throw new TypeError("`lacks` keeps nested workflows away");
  return {
    async work(state, ask) {
      const update = await run.step(step, state);
      for (const q of step.asks) Object.assign(update, run.answered(q, ask(run.prompt(q, state))));
      return update;
    },
    next: async (state) => (chooses ? run.choose(name, state) : next[0]),
  };
}

/** @param {{state: State, question?: string}} result */
function outcome({ state, question }) {
  // REPLACE: say only what the framework says.
  return question ? parked([{ prompt: question }]) : finished(state);
}
