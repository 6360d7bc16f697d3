// Schemas for frameworks that take Zod's: "#resume-conformance/zod".

import { z } from "zod";

/** @import { Run } from "#resume-conformance/types" */

/** @type {Record<string, z.ZodType>} */
const TYPES = {
  number: z.number(),
  datetime: z.date(),
  set: z.set(z.string()),
  bytes: z.instanceof(Uint8Array),
  "nested-containers": z.map(z.number(), z.array(z.set(z.string()))),
  "nested-model": z.object({ weight: z.number(), address: z.object({ city: z.string() }) }),
};

/** The parameters of every tool. */
export const orderSchema = z.object({ order: z.string() });

/** The state, or only some of its fields, with their types and defaults. @param {Run} run */
export function stateSchema(run, names = Object.keys(run.fields)) {
  const fields = Object.entries(run.fields).filter(([name]) => names.includes(name));
  const shape = fields.map(([name, field]) => {
    const type = TYPES[field.type] ?? z.string();
    return /** @type {const} */ ([
      name,
      field.default === null ? type.nullish() : type.default(field.default),
    ]);
  });
  return z.object(Object.fromEntries(shape));
}
