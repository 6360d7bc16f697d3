// The run that every adapter is handed. Its steps do what the harness tells them to.

import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { inspect, isDeepStrictEqual } from "node:util";
import { AdapterMistake } from "./errors.mjs";
import { sample } from "./values.mjs";

/** @import { AgentRun, Asked, Run, State, Tool } from "#resume-conformance/types" */
/** @import { Channel } from "./channel.mjs" */
/** @import { Layout, Proceed, RunInfo, ToolInfo } from "./protocol.js" */

const MAX_SHOWN = 120;

/** What a step throws when the scenario has it fail. */
class PlannedFailure extends Error {}

/** @implements {Run} */
export class WorkerRun {
  #channel;
  #info;
  #sample;
  #ids = 0;

  /** @param {Channel} channel @param {RunInfo} info */
  constructor(channel, info) {
    this.#channel = channel;
    this.#info = info;
    this.#sample = info.workflow.value ? sample(info.workflow.value) : undefined;
    this.id = info.id;
    this.store = info.store;
    this.scratch = info.scratch;
    this.blocks = info.layout.blocks;
    this.links = info.layout.links;
    this.fields = info.layout.fields;
  }

  defaults() {
    return Object.fromEntries(Object.entries(this.fields).map(([name, f]) => [name, f.default]));
  }

  /** @param {{name: string}} step @param {State} state */
  async step(step, state) {
    if (typeof step?.name !== "string" || "links" in step || !(state instanceof Object)) {
      throw new AdapterMistake("run.step takes a step, such as `link.node`, and the state.");
    }
    const body = String(++this.#ids);
    try {
      const entry = { type: "enter", body, step: step.name, state: this.shown(state) };
      const { fail, update, call } = await this.#channel.ask(entry);
      if (fail) throw new PlannedFailure(`${step.name} fails once, as planned`);
      if (update.value) update.value = this.#sample;
      if (call) await this.#post(call);
      await this.#channel.ask({ type: "leave", body, update: this.shown(update) });
      return update;
    } catch (error) {
      this.#channel.tell({ type: "abort", body });
      throw error;
    }
  }

  /** @param {string} step @param {State} state */
  async choose(step, state) {
    const order = await this.#channel.ask({ type: "choose", step, state: this.shown(state) });
    if (order.fail) throw new PlannedFailure(`the router after ${step} fails once, as planned`);
    return order.next;
  }

  /** @param {string} question @param {State} state */
  prompt(question, state) {
    /** @type {State} */
    const parts = { round: state.round ?? 0, token: state.token ?? "", stamp: crypto.randomUUID() };
    return this.#question(question).prompt.replace(/{(\w+)}/g, (_, part) => parts[part]);
  }

  /** @param {string} question @param {unknown} answer */
  answered(question, answer) {
    return { [this.#question(question).field]: answer };
  }

  /** @template T @param {string} label @param {() => T} perform @returns {Promise<Awaited<T>>} */
  async writing(label, perform) {
    const write = { type: "write", write: String(++this.#ids), label };
    const held = this.#info.hold_writes;
    if (!held) this.#channel.tell({ ...write, stage: "begin" });
    else if ((await this.#channel.ask({ ...write, stage: "begin" })).fail) {
      throw Object.assign(new Error("No space left on device (a planned fault)"), {
        code: "ENOSPC",
      });
    }
    try {
      return await perform();
    } finally {
      if (held) await this.#channel.ask({ ...write, stage: "end" });
      else this.#channel.tell({ ...write, stage: "end" });
    }
  }

  /** The state as the protocol shows it. @param {State} state */
  shown(state) {
    /** @type {State} */
    const shown = {};
    for (const [name, { type }] of Object.entries(this.fields)) {
      const value = state[name];
      if (value === undefined || value === null) continue;
      const fits =
        name === "value" ? isDeepStrictEqual(value, this.#sample) : typeof value === type;
      if (!fits)
        shown[name] = { repr: inspect(value, { breakLength: Infinity }).slice(0, MAX_SHOWN) };
      else if (name === "value") shown[name] = true;
      else if (value) shown[name] = type === "string" ? value.slice(0, MAX_SHOWN) : value;
    }
    return shown;
  }

  /** @param {Asked} asked */
  checked(asked) {
    const [, question = ""] = /^(\w+)\|\d+\|/.exec(asked?.prompt) ?? [];
    if (!Object.hasOwn(this.#info.layout.questions, question)) {
      throw new AdapterMistake(
        `parked() holds ${JSON.stringify(asked)?.slice(0, 100)}. Give it { prompt: the text of ` +
          "run.prompt() }, or for an agent { prompt: the order of a call that needs approval }.",
      );
    }
    return { prompt: asked.prompt, address: asked.address ?? null };
  }

  /** @param {string} name */
  #question(name) {
    const question = this.#info.layout.questions[name];
    if (!question) throw new AdapterMistake(`${inspect(name)} is not one of a step's \`asks\`.`);
    return question;
  }

  /** @param {NonNullable<Proceed["call"]>} call */
  async #post({ path, headers, body }) {
    const to = { host: "127.0.0.1", port: this.#info.port, path, agent: false };
    const [response] = await once(
      request({ ...to, method: "POST", headers }).end(body),
      "response",
    );
    await text(response);
  }
}

/** @implements {AgentRun} */
export class WorkerAgentRun extends WorkerRun {
  /** @param {Channel} channel @param {RunInfo} info */
  constructor(channel, info) {
    super(channel, info);
    const { message, breakpoint, mcp, tools, subAgent, teammate } =
      /** @type {Required<Layout>} */ (info.layout).agent;
    /** @param {ToolInfo} tool @returns {Tool} */
    const callable = ({ result, ...tool }) => ({
      ...tool,
      call: async (order, callId = "") => {
        await this.step(tool, { order: order, call_id: callId });
        return result;
      },
    });
    // The address tells the service which worker is asking.
    this.modelUrl = `http://127.0.0.1:${info.port}/${info.process}/v1`;
    this.streaming = info.streaming;
    this.message = message;
    this.breakpoint = breakpoint;
    this.mcp = mcp;
    this.tools = tools.map(callable);
    this.subAgent = subAgent ? { ...subAgent, tools: subAgent.tools.map(callable) } : null;
    this.teammate = teammate ? { ...teammate, tools: teammate.tools.map(callable) } : null;
    this.retries = info.retries;
    const request = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => request.abort());
    this.signal = request.signal;
  }
}
