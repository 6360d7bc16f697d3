// LangChain.js's `createAgent`, with `humanInTheLoopMiddleware` and `SqliteSaver`.

import { Command } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, humanInTheLoopMiddleware, tool } from "langchain";
import { finished, parked, watchWrites } from "#resume-conformance";
import { orderSchema as schema } from "#resume-conformance/zod";

/** @import { ActionRequest, Interrupt } from "langchain" */
/** @import { AgentAdapter, AgentRun, Decision, Tool } from "#resume-conformance/types" */

/** @implements {AgentAdapter} */
export default class LangChainAgent {
  kind = "agent";
  supports = [
    "edited-arguments",
    "sub-agent",
    "streaming",
    "concurrent-replies",
    "write-faults",
    "named-start",
  ];
  lacks = { breakpoint: "`createAgent` takes no `interruptBefore`" };
  /** @type {any} */
  agent;

  /** @param {AgentRun} run */
  open(run) {
    const checkpointer = SqliteSaver.fromConnString(`${run.store}/threads.sqlite`);
    watchWrites(run, checkpointer, "put", "putWrites");
    const helpers = [];
    if (run.subAgent) {
      const { name, description, tools } = run.subAgent;
      const inner = build(run, tools, []);
      /** @param {{order: string}} input */
      const delegate = async ({ order }) => (await inner.invoke(said(order))).messages.at(-1)?.text;
      helpers.push(tool(delegate, { name, description, schema }));
    }
    this.agent = build(run, run.tools, helpers, checkpointer);
  }

  /** @param {AgentRun} run */
  start(run) {
    return this.sendMessage(run, run.message);
  }

  /** @param {AgentRun} run @param {string} text */
  sendMessage(run, text) {
    return this.invoke(run, said(text));
  }

  /** @param {AgentRun} run */
  recover(run) {
    return this.invoke(run, null);
  }

  /** @param {AgentRun} run @param {Decision[]} decisions */
  decide(run, decisions) {
    const groups = Map.groupBy(decisions, ({ asked }) => asked.address.id);
    const answers = [...groups].map(([id, group]) => [id, { decisions: group.map(answer) }]);
    return this.invoke(run, new Command({ resume: Object.fromEntries(answers) }));
  }

  /** @param {AgentRun} run @param {unknown} input */
  async invoke(run, input) {
    const config = { configurable: { thread_id: run.id } };
    const updates = [];
    if (run.streaming) {
      const parts = await this.agent.stream(input, {
        ...config,
        streamMode: ["messages", "updates"],
      });
      for await (const [mode, part] of parts) if (mode === "updates") updates.push(part);
    } else {
      updates.push(await this.agent.invoke(input, config));
    }
    /** @type {Interrupt<{actionRequests: ActionRequest[]}>[]} */
    const interrupts = updates.flatMap((update) => update.__interrupt__ ?? []);
    const asked = interrupts.flatMap(({ id, value }) =>
      value.actionRequests.map(({ name, args }) => ({ prompt: args.order, address: { id, name } })),
    );
    return asked.length ? parked(asked) : finished();
  }
}

/** @param {string} content */
const said = (content) => ({ messages: [{ role: "user", content }] });

/** @param {AgentRun} run @param {Tool[]} given @param {any[]} helpers @param {SqliteSaver} [checkpointer] */
function build(run, given, helpers, checkpointer) {
  const model = new ChatOpenAI({
    model: "any",
    apiKey: "none",
    configuration: { baseURL: run.modelUrl },
  });
  const tools = given.map(({ name, description, call }) =>
    tool(({ order }, config) => call(order, config.toolCall?.id), { name, description, schema }),
  );
  const interruptOn = Object.fromEntries(given.map((each) => [each.name, each.needsApproval]));
  const middleware = [humanInTheLoopMiddleware({ interruptOn })];
  return createAgent({ model, tools: [...tools, ...helpers], middleware, checkpointer });
}

/** @param {Decision} decision */
function answer({ asked, approved, edited }) {
  if (edited === null) return { type: approved ? "approve" : "reject" };
  return { type: "edit", editedAction: { name: asked.address.name, args: { order: edited } } };
}
