// Singing to music: where in it the singer is, and which of its notes they have hit.
import { aboutDelay, measureDelay } from "./delay.js";
/** @import { Span } from "../../../visualizers/web/data.js" */
/** @import { Music } from "./data.js" */
/** @import { Microphone } from "./microphone.js" */
/** @import { Playing, ShownNote } from "./types.js" */

export const HIT_SEMITONES = 0.5; // nearer to this note than to the next
const HIT_SHARE = 0.4; // heuristic: of a note, since consonants and slides take the rest
const HIT_S = 0.4; // heuristic: enough of a long note
const LEAD_S = 0.15; // heuristic: time to schedule a sound
const OVER_MUSIC = 3; // heuristic: 10 dB, since a room rings louder on some notes than a chirp shows
const RING_S = 0.15; // heuristic: a room still sounds a note that has ended

/** Into the octave nearest to `near`. @param {number} midi @param {number} near */
export function fold(midi, near) {
  return midi - 12 * Math.round((midi - near) / 12);
}

/** On the clock of a loop's first round. @param {number[] | null} loop_s @param {number} at_s */
function inRound(loop_s, at_s) {
  return loop_s && at_s > loop_s[0] ? loop_s[0] + ((at_s - loop_s[0]) % (loop_s[1] - loop_s[0])) : at_s;
}

/** Times count from the music's start, and run on through each time round a loop. */
export class Along {
  /** @type {Map<string, number>} */
  held_s = new Map();

  /** @param {Music} music */
  constructor({ notes: all, lines = [], loop_s, end_s }) {
    this.loop_s = loop_s;
    this.lines = lines;
    // A released song's words are known only by the line.
    const notes = lines.length ? all.map((note) => ({ ...note, word: "" })) : all;
    this.notes = loop_s ? notes.filter((note) => note.start_s < loop_s[1]) : notes;
    this.end_s = loop_s ? Infinity : end_s;
  }

  /** @param {number} from_s @param {number} to_s @returns {ShownNote[]} */
  between(from_s, to_s) {
    const [first_s, last_s] = this.loop_s ?? [0, Infinity];
    const roundAt = (/** @type {number} */ at_s) => Math.max(Math.floor((at_s - first_s) / (last_s - first_s)), 0);
    const found = [];
    for (let round = roundAt(from_s); round <= roundAt(to_s); round++) {
      const shift_s = round && round * (last_s - first_s);
      for (const [index, note] of this.notes.entries()) {
        if (note.end_s + shift_s <= from_s || note.start_s + shift_s > to_s || (round && note.end_s <= first_s)) continue;
        const [start_s, end_s] = [Math.max(note.start_s, round && first_s) + shift_s, Math.min(note.end_s, last_s) + shift_s];
        const id = `${round} ${index}`;
        const hit = (this.held_s.get(id) ?? 0) >= Math.min(HIT_SHARE * (end_s - start_s), HIT_S);
        found.push({ ...note, start_s, end_s, id, hit });
      }
    }
    return found;
  }

  /** The line that is being sung or comes next, and those after it. @param {number} at_s */
  linesFrom(at_s) {
    const own_s = inRound(this.loop_s, at_s);
    return this.lines.filter((line) => line.end_s > own_s).map(({ words, start_s }) => ({ words, wait_s: start_s - own_s }));
  }

  /** Credits the note that is due, and gives the pitch in the melody's octave.
   * @param {number} at_s @param {number} midi @param {number} length_s */
  sing(at_s, midi, length_s) {
    const away_s = (/** @type {Span} */ note) => Math.max(note.start_s - at_s, at_s - note.end_s);
    const note = this.between(at_s - 1, at_s + 1).sort((one, other) => away_s(one) - away_s(other))[0];
    const near = note ?? this.notes.find((each) => each.start_s > at_s) ?? this.notes.at(-1);
    const folded = near ? fold(midi, near.midi) : midi;
    if (note && away_s(note) <= 0 && Math.abs(folded - note.midi) <= HIT_SEMITONES) {
      this.held_s.set(note.id, (this.held_s.get(note.id) ?? 0) + length_s);
    }
    return folded;
  }
}

/** @param {Float32Array} samples */
export function rms(samples) {
  return Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length) || 0;
}

/** How loud the music is at a time, or was just before it.
 * @param {Float32Array} music @param {number} rate_hz @param {number[] | null} loop_s @param {number} at_s */
export function musicLevel(music, rate_hz, loop_s, at_s) {
  const own_s = inRound(loop_s, at_s);
  const between = (/** @type {number} */ from_s, /** @type {number} */ to_s) =>
    rms(music.subarray(Math.max((own_s + from_s) * rate_hz, 0), Math.max((own_s + to_s) * rate_hz, 0)));
  return Math.max(between(-RING_S, 0), between(0, RING_S / 4));
}

/** Plays the music. Its start reaches the microphone at `zero_s` on the microphone's clock.
 * @param {Microphone} microphone @param {Music} music @returns {Promise<Playing>} */
export async function startMusic(microphone, music) {
  if (!music.url) return { zero_s: microphone.context.currentTime + LEAD_S, remark: "", voice: (heard) => heard.midi };
  const loading = fetch(music.url).then(async (reply) => {
    const file = await reply.arrayBuffer();
    return { file, sound: await microphone.context.decodeAudioData(file.slice(0)) }; // it empties what it is given
  }).catch(() => null);
  const [loaded, delay] = await Promise.all([loading, measureDelay(microphone)]);
  if (!loaded) throw new DOMException("", "MusicError");
  const { file, sound } = loaded;
  const at_s = microphone.context.currentTime + LEAD_S;
  microphone.play(sound, at_s, music.loop_s);
  const [zero_s, played] = [at_s + delay.delay_s, sound.getChannelData(0)];
  const floor = (/** @type {number} */ sung_s) => OVER_MUSIC * delay.gain * musicLevel(played, sound.sampleRate, music.loop_s, sung_s - zero_s);
  return { zero_s, file, remark: aboutDelay(delay), voice: ({ midi, samples, sung_s }) => (delay.gain && rms(samples) < floor(sung_s) ? null : midi) };
}
