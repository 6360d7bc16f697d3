// A Node worker's life: `node main.mjs DESCRIPTOR ADAPTER`, in the folder of the Node project.
// It is started before it is needed. It loads the adapter, waits for one job, does it, and exits.

import { flushCompileCache } from "node:module";
import { Channel, PROTOCOL } from "./channel.mjs";
import { AdapterMistake, problemOf } from "./errors.mjs";
import { loadAdapter } from "./loading.mjs";
import { perform } from "./operations.mjs";

const [descriptor, file = ""] = process.argv.slice(2);
const channel = new Channel(Number(descriptor));
const loading = loadAdapter(file, process.cwd());
// An error waits for the job, since only then does anyone listen.
await Promise.allSettled([loading]);
// Node would write its cache on exit, and most workers are killed.
flushCompileCache();
channel.tell({ type: "ready" });
const job = await channel.job;
try {
  if (job.protocol !== PROTOCOL) {
    throw new AdapterMistake(`this worker speaks protocol ${PROTOCOL}, not ${job.protocol}.`);
  }
  process.chdir(job.folder);
  await perform(channel, job, await loading);
} catch (error) {
  channel.tell(problemOf(error));
}
process.exit(0);
