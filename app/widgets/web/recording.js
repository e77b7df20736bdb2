// A take as it grows: its samples, its level, and when it is over.
import { clamp } from "../../../visualizers/web/dom.js";

export const METER_FLOOR_DB = -60; // heuristic: a quiet room
export const LOUD_DB = -1; // about to clip
export const QUIET_DB = -40; // heuristic: singing that never peaks above this is too far away
const FINISHED_S = 3; // heuristic: longer than a slow singer's breath
const MIN_SUNG_S = 0.1; // heuristic: a shorter pitch is a noise
const SUNG_THROUGH = 2 / 3; // heuristic: of the singing in a loop's fullest round

export class Recording {
  pieces = /** @type {Int16Array<ArrayBuffer>[]} */ ([]);
  filled = 0;
  count = 0;
  level_db = METER_FLOOR_DB;
  loudest_db = METER_FLOOR_DB;
  clipped_s = -Infinity;
  sung_s = -Infinity;
  unpitched_s = 0;
  sung_by_round_s = /** @type {number[]} */ ([]);

  /** It ends at `max_s`, or once `due_s` has passed and the singing has stopped.
   * @param {{rate_hz: number, due_s: number, max_s: number, loop_s?: number[] | null}} limits
   * @param {(piece: Int16Array<ArrayBuffer>, index: number) => void} keep Is given each second. */
  constructor({ rate_hz, due_s, max_s, loop_s }, keep) {
    this.loop_s = loop_s;
    this.rate_hz = rate_hz;
    this.due_s = due_s;
    this.max_s = max_s;
    this.keep = keep;
    this.piece = new Int16Array(rate_hz);
  }

  get elapsed_s() {
    return this.count / this.rate_hz;
  }

  get over() {
    return this.elapsed_s >= this.max_s || this.elapsed_s >= Math.max(this.due_s, this.sung_s + FINISHED_S);
  }

  /** How many times a loop has been played to its end. */
  get n_rounds() {
    return this.loop_s ? Math.floor((this.elapsed_s - this.loop_s[0]) / (this.loop_s[1] - this.loop_s[0])) : 0;
  }

  /** The one to review: the last that was sung through, and a whole one if there is any such. */
  get round() {
    const sung_s = Array.from({ length: this.n_rounds + 1 }, (_, round) => this.sung_by_round_s[round] ?? 0);
    const enough_s = SUNG_THROUGH * Math.max(...sung_s);
    const whole = sung_s.slice(0, -1).findLastIndex((each_s) => each_s >= enough_s);
    return whole >= 0 ? whole : Math.max(this.n_rounds, 0);
  }

  get warning() {
    if (this.elapsed_s - this.clipped_s < 2) return "Too loud: step back from the microphone.";
    return this.elapsed_s > 3 && this.loudest_db < QUIET_DB ? "Very quiet: move closer, or check the microphone." : "";
  }

  /** @param {Float32Array} samples @param {boolean} pitched */
  add(samples, pitched) {
    let peak = 0;
    for (const sample of samples.subarray(0, this.max_s * this.rate_hz - this.count)) {
      peak = Math.max(peak, Math.abs(sample));
      this.piece[this.filled++] = Math.round(32767 * clamp(sample, -1, 1));
      this.count++;
      if (this.filled === this.piece.length) this.flush();
    }
    const peak_db = 20 * Math.log10(peak);
    this.level_db = Math.max(peak_db, this.level_db - 1, METER_FLOOR_DB);
    this.loudest_db = Math.max(this.loudest_db, peak_db);
    if (peak_db > LOUD_DB) this.clipped_s = this.elapsed_s;
    if (!pitched) this.unpitched_s = this.elapsed_s;
    else if (this.elapsed_s - this.unpitched_s > MIN_SUNG_S) {
      const round = this.n_rounds;
      this.sung_s = this.elapsed_s;
      if (round >= 0) this.sung_by_round_s[round] = (this.sung_by_round_s[round] ?? 0) + samples.length / this.rate_hz;
    }
  }

  flush() {
    const piece = this.piece.slice(0, this.filled);
    this.filled = 0;
    this.keep(piece, this.pieces.push(piece) - 1);
  }
}

/** Mono 16-bit WAV. Of a loop it has the lead-in and one `round`, so it fits the music.
 * @param {Int16Array<ArrayBuffer>[]} pieces @param {number} rate_hz @param {number[] | null} loop_s */
export function wavFile(pieces, rate_hz, loop_s = null, round = 0) {
  let sound = new Blob(pieces);
  if (loop_s) {
    const byte = (/** @type {number} */ at_s) => 2 * Math.round(at_s * rate_hz);
    const [first_s, length_s] = [loop_s[0], loop_s[1] - loop_s[0]];
    const from_s = first_s + length_s * round;
    sound = new Blob([sound.slice(0, byte(first_s)), sound.slice(byte(from_s), byte(from_s + length_s))]);
  }
  const header = new DataView(new ArrayBuffer(44));
  for (const [at, word] of Object.entries({ 0: "RIFF", 8: "WAVEfmt ", 36: "data" })) {
    new TextEncoder().encodeInto(word, new Uint8Array(header.buffer, Number(at)));
  }
  const numbers = { 4: 36 + sound.size, 16: 16, 24: rate_hz, 28: 2 * rate_hz, 40: sound.size };
  for (const [at, value] of Object.entries(numbers)) header.setUint32(Number(at), value, true);
  for (const [at, value] of Object.entries({ 20: 1, 22: 1, 32: 2, 34: 16 })) header.setUint16(Number(at), value, true);
  return new Blob([header, sound], { type: "audio/wav" });
}
