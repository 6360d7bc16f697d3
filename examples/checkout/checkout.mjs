// The same checkout in Node, with a journal instead of a framework. It survives any crash.
//
// resume-conformance sweep --config sweep.toml --start 'node checkout.mjs' --recover 'node checkout.mjs'

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";

const file = join(process.env.RESUME_STATE_DIR, "journal.json");
const journal = existsSync(file) ? JSON.parse(await readFile(file, "utf8")) : {};

async function step(name, work) {
  if (!(name in journal)) {
    journal[name] = await work();
    await writeFile(`${file}.new`, JSON.stringify(journal));
    await rename(`${file}.new`, file);
  }
  return journal[name];
}

async function post(path, key, body) {
  const response = await fetch(`https://pay.example.com${path}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "Idempotency-Key": key },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}

const order = await step("order", randomUUID);
const payment = await step("pay", () => post("/payments", `pay-${order}`, { amount: 4200 }));
await step("capture", () => post(`/payments/${payment.id}/capture`, `capture-${order}`, {}));
await step("emails", () => Promise.all(
  ["customer", "warehouse"].map((to) => post("/emails", `${to}-${order}`, { to, order })),
));
