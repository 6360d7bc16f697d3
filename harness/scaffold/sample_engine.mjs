// A stand-in for your framework: a chain of nodes, with a checkpoint in a file after each.

import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";

/**
 * @typedef {Record<string, any>} State
 * @typedef {object} Node
 * @property {(state: State, ask: (question: string) => string) => Promise<State>} work
 * @property {(state: State) => Promise<string | undefined>} next
 * @typedef {object} Checkpoint
 * @property {State} state
 * @property {string} [node] The one that is due, or that is `done` and has yet to be left.
 * @property {boolean} [done]
 * @property {string} [question] The one that is open.
 * @property {Record<string, string>} answers
 */

class Waiting extends Error {}

export class Graph {
  /** @param {Map<string, Node>} nodes The first one starts. @param {string} folder */
  constructor(nodes, folder) {
    this.nodes = nodes;
    this.folder = folder;
  }

  /** @param {string} id @param {State} state */
  run(id, state) {
    return this.#advance(id, { state, node: this.nodes.keys().next().value, answers: {} });
  }

  /** @param {string} id */
  resume(id) {
    return this.#advance(id, this.#load(id));
  }

  /** @param {string} id @param {string} question @param {string} answer */
  answer(id, question, answer) {
    const saved = this.#load(id);
    if (saved.question !== question) throw new Error("that question is not open");
    const answers = { ...saved.answers, [question]: answer };
    return this.#advance(id, { ...saved, answers, question: undefined });
  }

  /** @param {string} id @param {Checkpoint} at @returns {Promise<Checkpoint>} */
  async #advance(id, at) {
    writeFileSync(`${this.folder}/${id}.new`, serialize(at));
    renameSync(`${this.folder}/${id}.new`, `${this.folder}/${id}`);
    if (at.question || !at.node) return at;
    const node = this.nodes.get(at.node);
    if (!node) throw new Error(`there is no node ${at.node}`);
    if (at.done) return this.#advance(id, { ...at, node: await node.next(at.state), done: false });
    /** @param {string} question */
    function ask(question) {
      const answer = at.answers[question];
      if (answer === undefined) throw new Waiting(question);
      return answer;
    }
    const change = await node.work(at.state, ask).then(
      (update) => ({ state: { ...at.state, ...update }, done: true }),
      (error) => (error instanceof Waiting ? { question: error.message } : Promise.reject(error)),
    );
    return this.#advance(id, { ...at, ...change });
  }

  /** @param {string} id @returns {Checkpoint} */
  #load(id) {
    return deserialize(readFileSync(`${this.folder}/${id}`));
  }
}
