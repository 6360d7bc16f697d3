// A workflow as a `StateGraph` of LangGraph.js, on `SqliteSaver`.

import * as langgraph from "@langchain/langgraph";
import { Command, END, interrupt, Send, START, StateGraph, task } from "@langchain/langgraph";
import { finished, parked } from "#resume-conformance";
import { stateSchema } from "#resume-conformance/zod";
import { damageNewest, openSaver } from "./store.mjs";

/** @import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite" */
/** @import { Adapter, Asked, Damage, Link, Run, State, Step } from "#resume-conformance/types" */

// Before 1.1 the state is a plain Zod object. Its defaults are ignored, so the input carries them.
const { StateSchema } = /** @type {Partial<typeof langgraph>} */ (langgraph);

/** @implements {Adapter} */
export default class Graph {
  supports = [
    "questions-in-one-step",
    "questions-at-once",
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
  /** @type {any} Its type depends on the nodes, which are known only at run time. */
  graph;

  /** @param {Run} run */
  open(run) {
    this.graph = this.compile(run, openSaver(run));
  }

  /** @param {Run} run @param {SqliteSaver} checkpointer */
  compile(run, checkpointer) {
    const interruptBefore = breakpoints(run).map(({ before }) => before);
    return stateGraph(run, run.links).compile({ checkpointer, interruptBefore });
  }

  /** @param {Run} run */
  start(run) {
    return this.invoke(run, StateSchema ? {} : stateSchema(run).parse({}));
  }

  /** @param {Run} run */
  recover(run) {
    return this.invoke(run, null);
  }

  /** @param {Run} run */
  release(run) {
    return this.invoke(run, null);
  }

  /** @param {Run} run @param {Asked} asked @param {string} answer */
  reply(run, asked, answer) {
    return this.invoke(run, resume(asked, answer));
  }

  /** @param {Run} run @param {string} answer */
  replyUnaddressed(run, answer) {
    return this.invoke(run, new Command({ resume: answer }));
  }

  /** @param {Run} run @param {Asked} asked */
  fork(run, asked) {
    return this.invoke(run, null, asked.address.checkpoint);
  }

  /** @param {Run} run @param {Asked} asked @param {string} answer */
  forkWithAnswer(run, asked, answer) {
    return this.invoke(run, resume(asked, answer), asked.address.checkpoint);
  }

  /** @param {Run} run @param {Damage} damage */
  damageStore(run, damage) {
    return damageNewest(run, damage);
  }

  /** @param {Run} run @param {unknown} input */
  async invoke(run, input, from = {}) {
    const thread = { thread_id: run.id };
    const result = await this.graph.invoke(input, { configurable: { ...thread, ...from } });
    /** @type {{id: string, value: string}[] | undefined} */
    const interrupts = result?.__interrupt__;
    if (!interrupts && !breakpoints(run).length) return finished(result);
    const { config, next } = await this.graph.getState({ configurable: thread });
    const { checkpoint_ns, checkpoint_id } = config.configurable;
    const checkpoint = { checkpoint_ns, checkpoint_id };
    const prompts = new Map(interrupts?.map(({ id, value }) => [id, value]));
    const asked = [...prompts].map(([id, prompt]) => ({ prompt, address: { id, checkpoint } }));
    if (asked.length) return parked(asked);
    // Only the snapshot says at which static breakpoint it stopped.
    const stop = breakpoints(run).find(({ before }) => next.includes(before));
    return stop ? parked([{ prompt: run.prompt(stop.question, result) }]) : finished(result);
  }
}

/** @param {Asked} asked @param {string} answer */
const resume = (asked, answer) => new Command({ resume: { [asked.address.id]: answer } });

/** @param {Run} run */
function breakpoints(run) {
  return run.links.flatMap(({ node, next }) =>
    node.type === "step" && node.breakpoint
      ? [{ before: `${next[0]}`, question: `${node.asks[0]}` }]
      : [],
  );
}

/**
 * A subgraph hands back only what it `writes`, or it would collide with a parallel branch.
 * @param {Run} run @param {Link[]} links @param {string[]} [writes]
 */
function stateGraph(run, links, writes) {
  /** @param {string[]} [names] */
  const schema = (names) => {
    const plain = /** @type {any} */ (stateSchema(run, names));
    return StateSchema ? new StateSchema(plain.shape) : plain;
  };
  /** @type {any} */
  const builder = new StateGraph({ state: schema(), output: schema(writes) });
  for (const { name, node } of links) {
    if (node.type === "nested")
      builder.addNode(name, stateGraph(run, node.links, node.writes).compile());
    else builder.addNode(name, (/** @type {State} */ state) => stepAndAnswers(run, node, state));
  }
  const joining = links.filter(({ joins }) => joins.length).map(({ name }) => name);
  builder.addEdge(START, links[0]?.name);
  for (const { name, next, joins, chooses, fansOut } of links) {
    /** @param {State} state */
    const router = (state) =>
      chooses ? run.choose(name, state) : next.map((to) => new Send(to, state));
    if (joins.length) builder.addEdge(joins, name);
    if (chooses || fansOut) builder.addConditionalEdges(name, router, next);
    else
      for (const to of next.length ? next : [END])
        if (!joining.includes(to)) builder.addEdge(name, to);
  }
  return builder;
}

// `interrupt` stops its caller, so questions that are open together need a task each.
const askInTask = task("ask", async (/** @type {string} */ prompt) => interrupt(prompt));

/** Runs a step's body and asks its questions. @param {Run} run @param {Step} step @param {State} state */
export async function stepAndAnswers(run, step, state) {
  const update = await run.step(step, state);
  const questions = step.breakpoint ? [] : step.asks;
  const prompts = questions.map((question) => run.prompt(question, state));
  const answers = await Promise.all(
    prompts.map((p) => (step.atOnce ? askInTask(p) : interrupt(p))),
  );
  return Object.assign(
    update,
    ...questions.map((question, i) => run.answered(question, answers[i])),
  );
}
