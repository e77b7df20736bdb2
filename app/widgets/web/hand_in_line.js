// What a student's page asks of the server, and how it sends a take: in pieces, from wherever the
// server has got to, until the take is on its disk.

const RETRY_MS = 1000; // heuristic: it doubles up to the next
const LONGEST_RETRY_MS = 8000; // heuristic
const PATIENCE_MS = 120_000; // heuristic: a connection can stall without failing
export const AWAY = "Your teacher's computer cannot be reached.";

/** The server said no, and would say so again. Its message is for the student. */
export class Refusal extends Error {}

export class Line {
  /** @param {string} secret */
  constructor(secret) {
    this.secret = secret;
  }

  /** @param {string} path @param {RequestInit} options */
  async ask(path, options = {}) {
    const reply = await fetch(path, { ...options, headers: { "X-Link": this.secret }, signal: AbortSignal.timeout?.(PATIENCE_MS) });
    if (reply.ok) return reply;
    // Only our own refusals say so. A proxy's page, or a busy moment, is a reason to try again.
    const isOurs = reply.headers.get("content-type")?.startsWith("text/plain");
    const mayPass = [408, 429, 500, 502, 503, 504].includes(reply.status);
    const cause = isOurs ? await reply.text() : "";
    throw mayPass || !cause ? new Error(cause || AWAY, { cause: "said" }) : new Refusal(cause);
  }

  /** @param {string} which @returns {Promise<string>} an address in this page */
  async sound(which) {
    return URL.createObjectURL(await (await this.ask(`sound/${which}`)).blob());
  }

  /** Ends once it is handed in, or throws a `Refusal`. `progress` gets null while there is no answer.
   * @param {{id: string, name: string, file: Blob, music: string}} take @param {number} piece_bytes
   * @param {(share: number | null) => void} progress */
  async send({ id, name, file, music }, piece_bytes, progress, wait = (/** @type {number} */ ms) => new Promise((done) => { setTimeout(done, ms); })) {
    let [at, asking, retry_ms] = [0, true, RETRY_MS];
    for (;;) {
      // Read here, so that a file which has gone is not taken for a dropped connection.
      const body = await file.slice(at, asking ? at : at + piece_bytes).arrayBuffer().catch(() => {
        throw new Refusal("That file cannot be read any more. Choose it again.");
      });
      try {
        const query = new URLSearchParams({ at: String(at), size: String(file.size), name, music });
        const { held_bytes, is_handed_in } = await (await this.ask(`take/${encodeURIComponent(id)}?${query}`, { method: "PUT", body })).json();
        if (is_handed_in === true) return;
        [at, asking, retry_ms] = [held_bytes, false, RETRY_MS];
        progress(at / file.size);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        progress(null);
        await wait(retry_ms);
        [asking, retry_ms] = [true, Math.min(2 * retry_ms, LONGEST_RETRY_MS)];
      }
    }
  }
}

/** @param {unknown} error */
export function worded(error) {
  return error instanceof Refusal || (error instanceof Error && error.cause === "said") ? error.message : AWAY;
}
