// A workflow as an `entrypoint` of LangGraph.js that calls one `task` for each step.

import { entrypoint, task } from "@langchain/langgraph";
import Graph, { stepAndAnswers } from "./graph.mjs";

/** @import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite" */
/** @import { Block, Run, State } from "#resume-conformance/types" */

const ONE_CHECKPOINT =
  "the Functional API saves every task's result in the one checkpoint of its entrypoint, " +
  "so there is no checkpoint at a question to go back to";

export default class Functional extends Graph {
  lacks = {
    "typed-state": "the Functional API keeps state in local variables, with no schema",
    breakpoint: "a task is no node, so `interruptBefore` cannot name it",
    fork: ONE_CHECKPOINT,
    "fork-with-answer": ONE_CHECKPOINT,
  };

  /** @param {Run} run @param {SqliteSaver} checkpointer */
  compile(run, checkpointer) {
    return entrypoint({ name: "workflow", checkpointer }, () => follow(run, run.blocks, {}));
  }
}

/** Gives all that the blocks wrote. @param {Run} run @param {Block[]} blocks @param {State} before */
async function follow(run, blocks, before) {
  const written = {};
  for (const block of blocks)
    Object.assign(written, await perform(run, block, { ...before, ...written }));
  return written;
}

/** @param {Run} run @param {Block} block @param {State} state @returns {Promise<State>} */
async function perform(run, block, state) {
  switch (block.type) {
    case "step":
      return task(block.name, () => stepAndAnswers(run, block, state))();
    case "nested":
      return entrypoint(block.name, (/** @type {State} */ given) =>
        follow(run, block.blocks, given),
      ).invoke(state);
    case "parallel": {
      // Tasks are known by the order of their calls, so a longer branch needs a task of its own.
      const branches = block.branches.map((nodes) =>
        nodes.length === 1
          ? follow(run, nodes, state)
          : task("branch", () => follow(run, nodes, state))(),
      );
      return Object.assign({}, ...(await Promise.all(branches)));
    }
    case "switch": {
      const next = await run.choose(block.chooser, state);
      return follow(run, next === block.yes[0]?.name ? block.yes : block.no, state);
    }
    case "loop": {
      const written = await follow(run, block.body, state);
      const after = { ...state, ...written };
      const again = (await run.choose(block.chooser, after)) === block.body[0]?.name;
      return again ? perform(run, block, after) : written;
    }
  }
}
