// Imports an adapter so that it gets the packages of the Node project, wherever its own file lies.

import { registerHooks } from "node:module";
import { pathToFileURL } from "node:url";
import { AdapterMistake, adapterFiles, oneLine } from "./errors.mjs";

const OURS = new Map(
  Object.entries({
    "#resume-conformance": "../../../adapters/node/api.mjs",
    "#resume-conformance/mcp": "../../../adapters/node/mcp.mjs",
    "#resume-conformance/zod": "../../../adapters/node/zod.mjs",
  }),
);

/** @param {string} file @param {string} project @returns {Promise<new (options: object) => any>} */
export async function loadAdapter(file, project) {
  const url = pathToFileURL(file).href;
  const inProject = pathToFileURL(`${project}/`).href;
  adapterFiles.add(url);
  registerHooks({
    resolve(specifier, context, next) {
      if (!adapterFiles.has(context.parentURL ?? "")) return next(specifier, context);
      const ours = OURS.get(specifier);
      if (!ours && /^[\w@]/.test(specifier)) {
        return next(specifier, { ...context, parentURL: inProject });
      }
      const found = next(ours ? new URL(ours, import.meta.url).href : specifier, context);
      adapterFiles.add(found.url);
      return found;
    },
  });
  const { default: adapter } = await import(url).catch((error) => {
    // Node gives no place for a module that it cannot parse.
    if (error instanceof SyntaxError) {
      throw new AdapterMistake(`${oneLine(error)}. To see where, run: node --check ${file}`);
    }
    if (error?.code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new AdapterMistake(
      `importing ${file} failed: ${error.message}. Install what provides it, ` +
        "and name that in the Target's `requires`.",
    );
  });
  if (typeof adapter?.prototype?.start !== "function") {
    throw new AdapterMistake(
      `${file} exports no adapter. Write \`export default class\`, with a \`start\` method.`,
    );
  }
  return adapter;
}
