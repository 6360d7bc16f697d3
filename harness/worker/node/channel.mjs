// A worker's connection to the harness. docs/protocol.md describes the lines.

import { Socket } from "node:net";
import { createInterface } from "node:readline";

/** @import { Job, Message, Proceed } from "./protocol.js" */

export const PROTOCOL = 1;

export class Channel {
  #socket;
  #tickets = 0;
  /** @type {Map<number, (answer: any) => void>} */
  #waiting = new Map();
  /** The one message that comes without a ticket. @type {Promise<Job>} */
  job = new Promise((resolve) => this.#waiting.set(0, resolve));

  /** @param {number} descriptor */
  constructor(descriptor) {
    this.#socket = new Socket({ fd: descriptor });
    this.#socket.on("error", abandoned).on("close", abandoned);
    createInterface({ input: this.#socket }).on("line", (line) => {
      const message = JSON.parse(line);
      const ticket = message.ticket ?? 0;
      this.#waiting.get(ticket)?.(message);
      this.#waiting.delete(ticket);
    });
  }

  /** @param {Message} message */
  tell(message) {
    this.#socket.write(`${JSON.stringify(message)}\n`);
  }

  /** @param {Message} message @returns {Promise<Proceed>} */
  ask(message) {
    const ticket = ++this.#tickets;
    return new Promise((resolve) => {
      this.#waiting.set(ticket, resolve);
      this.tell({ ...message, ticket });
    });
  }
}

function abandoned() {
  process.exit(1);
}
