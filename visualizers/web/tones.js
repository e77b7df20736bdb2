// Synthetic notes, as a sound file that any audio element plays: a phone's mute switch would
// silence Web Audio.
import { clamp, el, SOUND_EVENT } from "./dom.js";
/** @import { Span } from "./data.js" */

const TONE_RATE_HZ = 22050;
export const OVERTONES = [1, 0.45, 0.3, 0.15, 0.08]; // a phone's speaker needs overtones
const TONE_EDGE_S = 0.02; // a shorter fade clicks

/** A 16-bit WAV file of that span. @param {(Span & {midi: number})[]} notes @param {Span} span */
export function toneFile(notes, span) {
  const samples = new Int16Array(Math.ceil((span.end_s - span.start_s) * TONE_RATE_HZ));
  for (const { start_s, end_s, midi } of notes) {
    const turn = (2 * Math.PI * 440 * 2 ** ((midi - 69) / 12)) / TONE_RATE_HZ;
    const [first, stop] = [start_s, end_s].map((time_s) => clamp(Math.round((time_s - span.start_s) * TONE_RATE_HZ), 0, samples.length));
    for (let index = first; index < stop; index++) {
      const level = Math.min(1, Math.min(index - first, stop - index) / (TONE_EDGE_S * TONE_RATE_HZ));
      samples[index] = 9000 * level * OVERTONES.reduce((sum, weight, n) => sum + weight * Math.sin((n + 1) * turn * index), 0);
    }
  }
  const { byteLength: size } = samples;
  const words = (/** @type {number[]} */ ...values) => Uint32Array.from(values);
  const format = words(16, 0x10001, TONE_RATE_HZ, 2 * TONE_RATE_HZ, 0x100002); // mono PCM
  return new Blob(["RIFF", words(36 + size), "WAVEfmt ", format, "data", words(size), samples], { type: "audio/wav" });
}

/** @param {number} midi */
export function playNote(midi) {
  const span = { start_s: 0, end_s: 1.4 };
  const audio = el("audio", { src: URL.createObjectURL(toneFile([{ ...span, midi }], span)) });
  window.dispatchEvent(new CustomEvent(SOUND_EVENT));
  window.addEventListener(SOUND_EVENT, () => {
    audio.pause();
    URL.revokeObjectURL(audio.src);
  }, { once: true });
  audio.play().catch(() => {}); // it was stopped before it began
}
