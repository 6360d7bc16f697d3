// A workflow in Mastra's terms. Each step takes the whole state as its input, and gives it on.

import { createStep, createWorkflow } from "@mastra/core/workflows";
import { z } from "zod";
import { Unsupported } from "#resume-conformance";
import { stateSchema } from "#resume-conformance/zod";

/** @import { Block, Node, Run, State, Step } from "#resume-conformance/types" */
/** @typedef {{inputData: any, resumeData?: any, suspendData?: any, suspend: Function, getStepResult: Function}} Context */

/**
 * Its type depends on the steps, which are known only at run time.
 * @param {Run} run @param {string} id @param {Block[]} blocks @returns {any}
 */
export function workflowOf(run, id, blocks) {
  const schema = stateSchema(run);
  const workflow = createWorkflow({ id, inputSchema: schema, outputSchema: schema });
  for (const block of blocks) add(run, workflow, block);
  return workflow.commit();
}

/** @param {Run} run @param {any} workflow @param {Block} block */
function add(run, workflow, block) {
  // Mastra tests every route's condition. They share one choice, which is the router.
  const choices = new WeakMap();
  /** @param {string} chooser @param {Node[]} nodes */
  const leadsTo =
    (chooser, nodes) =>
    async (/** @type {Context} */ { inputData }) => {
      if (!choices.has(inputData)) choices.set(inputData, run.choose(chooser, inputData));
      return (await choices.get(inputData)) === nodes[0]?.name;
    };
  switch (block.type) {
    case "parallel": {
      const { branches } = block;
      if (block.atRunTime) forEach(run, workflow, branches);
      else workflow.parallel(branches.map((nodes) => chain(run, nodes)));
      return workflow.map(async (/** @type {Context} */ { inputData }) =>
        merged(
          branches,
          block.atRunTime ? inputData : branches.map((nodes) => inputData[idOf(nodes)]),
        ),
      );
    }
    case "switch":
      return workflow
        .branch(
          [block.yes, block.no].map((nodes) => [leadsTo(block.chooser, nodes), chain(run, nodes)]),
        )
        .map(
          async (/** @type {Context} */ { inputData, getStepResult }) =>
            inputData[idOf(block.yes)] ?? inputData[idOf(block.no)] ?? getStepResult(block.chooser),
        );
    case "loop":
      return workflow.dowhile(chain(run, block.body), leadsTo(block.chooser, block.body));
    default:
      return workflow.then(chain(run, [block]));
  }
}

/** @param {Node[]} nodes */
const idOf = (nodes) => nodes.map(({ name }) => name).join("-");

/** Several nodes in a row are a nested workflow. @param {Run} run @param {Node[]} nodes */
function chain(run, nodes) {
  const [node] = nodes;
  if (!node || nodes.length > 1) return workflowOf(run, idOf(nodes), nodes);
  if (node.type === "nested") return workflowOf(run, node.name, node.blocks);
  const schema = stateSchema(run);
  return createStep({
    id: node.name,
    inputSchema: schema,
    outputSchema: schema,
    execute: (context) => perform(run, node, context.inputData, context),
  });
}

/** @param {Run} run @param {any} workflow @param {Node[][]} branches */
function forEach(run, workflow, branches) {
  const steps = branches.flat().filter((node) => node.type === "step");
  if (steps.length !== branches.length || steps.length !== branches.flat().length) {
    throw new Unsupported("`foreach` runs one step for each item, and these branches differ");
  }
  const each = createStep({
    id: idOf(steps),
    inputSchema: z.object({ index: z.number(), state: stateSchema(run) }),
    outputSchema: stateSchema(run),
    execute: (context) => {
      const { index, state } = context.inputData;
      return perform(run, /** @type {Step} */ (steps[index]), state, context, index);
    },
  });
  workflow
    .map(async (/** @type {Context} */ { inputData }) =>
      steps.map((_, index) => ({ index, state: inputData })),
    )
    .foreach(each, { concurrency: steps.length });
}

/** @param {Node[][]} branches @param {State[]} states The state after each. */
function merged(branches, states) {
  const written = branches.flatMap((nodes, i) =>
    nodes.flatMap(({ writes }) => writes).map((name) => [name, states[i]?.[name]]),
  );
  return { ...states[0], ...Object.fromEntries(written) };
}

/**
 * A step starts again with each answer. Its earlier answers are kept in what it suspended with.
 * @param {Run} run @param {Step} step @param {State} state @param {Context} context @param {number} [index]
 */
async function perform(run, step, state, { resumeData, suspendData, suspend }, index) {
  const update = await run.step(step, state);
  const answers = resumeData ? [...(suspendData?.answers ?? []), resumeData.answer] : [];
  const open = step.asks[answers.length];
  if (open) return suspend({ prompt: run.prompt(open, state), answers, index });
  return Object.assign({}, state, update, ...step.asks.map((q, i) => run.answered(q, answers[i])));
}
