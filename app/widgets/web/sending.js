// Sends a take in pieces, from wherever the server has got to, until the server confirms it.
/** @import { Connection } from "./types.js" */

const RETRY_MS = 1000; // heuristic
const CHECK_MS = 250; // heuristic: between looks for the confirmation
const CHECKS_PER_ASK = 12; // heuristic: the page's own message may have been dropped too
const PIECE_TIMEOUT_MS = 30_000; // heuristic: a connection can stall without failing

/** True once it is confirmed, and false if it stopped being wanted first.
 * @param {string} id @param {() => Blob} content It may grow. @param {Connection} line */
export async function sendTake(id, content, line) {
  let [held_bytes, checks, asking] = [0, 0, true];
  for (;;) {
    const [file, wanted] = [content(), line.wanted()];
    const { url, piece_bytes } = line.address();
    try {
      const body = file.slice(held_bytes, asking || !wanted ? held_bytes : held_bytes + piece_bytes);
      const reply = await fetch(`${url}/${id}/${held_bytes}`, { method: "PUT", body, signal: AbortSignal.timeout(PIECE_TIMEOUT_MS) });
      if (!reply.ok) throw new Error(reply.statusText);
      const status = await reply.json();
      if (status.confirmed) return true;
      [held_bytes, asking] = [status.held_bytes, false];
    } catch {
      asking = true;
    }
    if (!wanted) return false;
    const whole = !asking && held_bytes === file.size;
    line.progress(asking ? null : held_bytes / file.size);
    if (whole && checks++ % CHECKS_PER_ASK === 0) line.announce({ id, size_bytes: file.size });
    if (whole || asking) await line.wait(asking ? RETRY_MS : CHECK_MS);
  }
}
