// What LangGraph.js recovers from: a slow store, a router that threw, a Date, a damaged checkpoint.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { START, StateGraph, StateSchema } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { z } from "zod";

const config = { configurable: { thread_id: "1" } };
const newSaver = () => SqliteSaver.fromConnString(":memory:");

function build(checkpointer, charge, { router = () => "charge", interruptBefore } = {}) {
  return new StateGraph(new StateSchema({ key: z.string().optional(), due: z.date().optional() }))
    .addNode("prepare", () => ({ key: crypto.randomUUID(), due: new Date() }))
    .addNode("charge", async (state) => void (await charge(state)))
    .addEdge(START, "prepare")
    .addConditionalEdges("prepare", router, ["charge"])
    .compile({ checkpointer, interruptBefore });
}

const slow = newSaver();
for (const name of ["put", "putWrites"]) {
  const write = slow[name].bind(slow);
  slow[name] = (...given) => setTimeout(200).then(() => write(...given));
}
let saved = "never asked";
const lagging = build(slow, async () => {
  saved = (await lagging.getState(config)).values.key;
});
await lagging.invoke({}, config);
assert.equal(saved, undefined);
console.log("charge ran on a key that was not saved yet, so a crash would make a new one.");

const charges = [];
const charge = (state) => charges.push(state);
const saver = newSaver();
const router = () => Promise.reject(new Error("once"));
await assert.rejects(build(saver, charge, { router }).invoke({}, config));
await build(saver, charge).invoke(null, config);
assert.equal(charges.length, 0);
console.log("After a router threw, recovery returned with no error, and never charged.");

const stopping = build(newSaver(), charge, { interruptBefore: ["charge"] });
await stopping.invoke({}, config);
await stopping.invoke(null, config);
assert.equal(typeof charges.pop().due, "string");
console.log("A Date came back from its checkpoint as a string.");

const damaged = newSaver();
await build(damaged, charge, { interruptBefore: ["charge"] }).invoke({}, config);
damaged.db.exec(`UPDATE checkpoints
  SET checkpoint = CAST(json_remove(CAST(checkpoint AS TEXT), '$.channel_values') AS BLOB)`);
await build(damaged, charge).invoke(null, config);
assert.equal(charges.length, 0);
console.log("On a checkpoint without its state, recovery returned with no error.");
