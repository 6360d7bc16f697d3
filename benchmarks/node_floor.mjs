// One process of node_floor.py: an adapter's operation, with no harness to talk to.

import { flushCompileCache } from "node:module";
import { loadAdapter } from "../harness/worker/node/loading.mjs";
import { WorkerRun } from "../harness/worker/node/run.mjs";

const { file, method, fatalStep, info, orders } = JSON.parse(`${process.argv[2]}`);
/** @type {any} */
const noChannel = {
  tell() {},
  /** @param {{step: string}} message */
  async ask({ step }) {
    if (step === fatalStep) process.kill(process.pid, "SIGKILL");
    return orders[step] ?? {};
  },
};
const adapter = new (await loadAdapter(file, process.cwd()))({});
flushCompileCache();
const run = new WorkerRun(noChannel, info);
await adapter.open(run);
process.exit((await adapter[method](run)).status === "finished" ? 0 : 1);
