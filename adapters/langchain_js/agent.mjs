// LangChain.js's `createAgent`, with `humanInTheLoopMiddleware` and `SqliteSaver`.

import { Command } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, humanInTheLoopMiddleware, modelRetryMiddleware, tool } from "langchain";
import { finished, parked } from "#resume-conformance";
import { serveOverMcp } from "#resume-conformance/mcp";
import { orderSchema as schema } from "#resume-conformance/zod";
import { damageNewest, openSaver } from "../langgraph_js/store.mjs";

/** @import { StateSnapshot } from "@langchain/langgraph" */
/** @import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite" */
/** @import { ActionRequest, Interrupt } from "langchain" */
/** @import { AgentAdapter, AgentRun, Asked, Damage, Decision, Tool } from "#resume-conformance/types" */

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
    "typed-state",
    "cancel",
    "retries",
    "mcp",
  ];
  lacks = {
    breakpoint: "`createAgent` takes no `interruptBefore`",
    handoff: "the docs leave a handoff to tools and state of the application's own",
  };
  /** @type {any} */
  agent;

  /** @param {AgentRun} run */
  async open(run) {
    const helpers = [];
    if (run.subAgent) {
      const { name, description, tools } = run.subAgent;
      const inner = await build(run, tools, []);
      /** @param {{order: string}} input */
      const delegate = async ({ order }) => (await inner.invoke(said(order))).messages.at(-1)?.text;
      helpers.push(tool(delegate, { name, description, schema }));
    }
    this.agent = await build(run, run.tools, helpers, openSaver(run));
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
    return this.invoke(run, new Command({ resume: { decisions: decisions.map(answer) } }));
  }

  /** @param {AgentRun} run @param {Asked} asked */
  async fork(run, asked) {
    const history = this.agent.graph.getStateHistory({ configurable: { thread_id: run.id } });
    /** @type {StateSnapshot[]} */
    const states = await Array.fromAsync(history);
    const waiting = states.find(({ tasks }) =>
      tasks.some(({ interrupts }) => interrupts.some(({ id }) => id === asked.address.id)),
    );
    return this.invoke(run, null, waiting?.config.configurable);
  }

  /** @param {AgentRun} run @param {Damage} damage */
  damageStore(run, damage) {
    return damageNewest(run, damage);
  }

  /** @param {AgentRun} run @param {unknown} input */
  async invoke(run, input, from = {}) {
    const config = { configurable: { thread_id: run.id, ...from }, signal: run.signal };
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
async function build(run, given, helpers, checkpointer) {
  const model = new ChatOpenAI({
    model: "any",
    apiKey: "none",
    // By default the client would try seven times, and outlast an outage that is meant for the agent.
    maxRetries: run.retries ? 2 : undefined,
    configuration: { baseURL: run.modelUrl },
  });
  const tools = run.mcp ? await overMcp(given) : given.map(asTool);
  const interruptOn = Object.fromEntries(given.map((each) => [each.name, each.needsApproval]));
  const retrying = run.retries ? [modelRetryMiddleware({ maxRetries: 3, initialDelayMs: 0 })] : [];
  const middleware = [humanInTheLoopMiddleware({ interruptOn }), ...retrying];
  return createAgent({ model, tools: [...tools, ...helpers], middleware, checkpointer });
}

/** @param {Tool} given */
function asTool({ name, description, call }) {
  return tool(({ order }, config) => call(order, config.toolCall?.id), {
    name,
    description,
    schema,
  });
}

/** @param {Tool[]} given */
async function overMcp(given) {
  const servers = { orders: { url: await serveOverMcp(given, "@langchain/mcp-adapters") } };
  const { MCPAdapter } = await import("@langchain/mcp-adapters");
  return new MCPAdapter({ servers, prefixToolNameWithServerName: false }).listTools();
}

/** @param {Decision} decision */
function answer({ asked, approved, edited }) {
  if (edited === null) return { type: approved ? "approve" : "reject" };
  return { type: "edit", editedAction: { name: asked.address.name, args: { order: edited } } };
}
