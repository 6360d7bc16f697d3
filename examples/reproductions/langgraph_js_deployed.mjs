// A retried start, a static breakpoint and a renamed node, in LangGraph.js.

import assert from "node:assert/strict";
import { Command, interrupt, START, StateGraph, StateSchema } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { z } from "zod";

const checkpointer = SqliteSaver.fromConnString(":memory:");
const thread = (id) => ({ configurable: { thread_id: id } });
const sent = [];

function build(first, work, interruptBefore) {
  return new StateGraph(new StateSchema({ answer: z.string().default("") }))
    .addNode(first, () => ({ answer: work() }))
    .addNode("send", ({ answer }) => void sent.push(answer))
    .addEdge(START, first)
    .addEdge(first, "send")
    .compile({ checkpointer, interruptBefore });
}

const plain = build("draft", () => "draft");
await plain.invoke({}, thread("retried"));
await plain.invoke({}, thread("retried"));
assert.equal(sent.splice(0).length, 2);
console.log("The start came twice with one thread_id, and send ran twice.");

const ask = () => interrupt("Send?");
const gated = build("ask", ask, ["send"]);
const [{ id }] = (await gated.invoke({}, thread("breakpoint"))).__interrupt__;
await gated.invoke(new Command({ resume: { [id]: "yes" } }), thread("breakpoint"));
assert.equal(sent.length, 0);
await gated.invoke(new Command({ resume: { [id]: "yes" } }), thread("breakpoint"));
assert.equal(sent.splice(0).length, 1);
console.log("An earlier answer came again, and released the static breakpoint.");

await build("ask", ask).invoke({}, thread("renamed"));
const result = await build("review", ask).invoke(new Command({ resume: "yes" }), thread("renamed"));
assert.deepEqual([result.__interrupt__, sent], [undefined, []]);
console.log("After the waiting node was renamed, its answer ended the run, and send never ran.");
