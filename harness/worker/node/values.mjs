// JavaScript's forms of the samples in scenarios/graph/values.py.

import { Unsupported } from "./errors.mjs";

/** @type {Record<string, () => unknown>} */
const SAMPLES = {
  datetime: () => new Date("2026-03-29T01:30:15.250+05:30"),
  set: () => new Set(["red", "green"]),
  bytes: () => Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x00, 0xff),
  "non-ascii": () => "Zoë paid 5 € 注文 مرحبا 🧾",
  "nested-model": () => ({ weight: 3, address: { city: "Oslo" } }),
  "nested-containers": () => new Map([[7, [new Set(["red", "green"]), new Set()]]]),
  "large-text": () => "0123456789abcde\n".repeat(65_536),
};

/** @param {string} kind */
export function sample(kind) {
  const make = SAMPLES[kind];
  if (!make) throw new Unsupported("the value is of a type that JavaScript does not have");
  return make();
}
