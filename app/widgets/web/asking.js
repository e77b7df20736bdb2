// Streamlit keeps only the last of several quick events. These go one at a time, each until it is answered.
/** @import { Send } from "../../../visualizers/web/types.js" */

const AGAIN_MS = 4000; // heuristic: longer than an answer takes on a poor connection

export class Asking {
  waiting = /** @type {{id: string}[]} */ ([]);
  send = /** @type {Send} */ (() => {});

  /** @param {object} what */
  ask(what) {
    if (this.waiting.push({ ...what, id: Math.random().toString(36) }) === 1) this.sendFirst();
  }

  sendFirst() {
    clearTimeout(this.timer);
    if (!this.waiting.length) return;
    this.timer = setTimeout(() => this.sendFirst(), AGAIN_MS);
    this.send(this.waiting[0]);
  }

  /** True once nothing waits. @param {string} id The last that the server has done. @param {Send} send */
  answered(id, send) {
    this.send = send;
    if (this.waiting[0]?.id === id) {
      this.waiting.shift();
      this.sendFirst();
    }
    return !this.waiting.length;
  }

  /** What waited in one that is gone. The server may have done the first, and knows it by its id. @param {Asking} earlier */
  takeOver(earlier) {
    earlier.close();
    this.waiting = earlier.waiting.splice(0);
    this.timer = setTimeout(() => this.sendFirst());
  }

  close() {
    clearTimeout(this.timer);
  }
}
