// Runs on the audio thread, and hands the page every sample, with its time and its pitch.
import { PitchTracker } from "./tracker.js";
/** @import { Heard } from "./types.js" */

const HOP_S = 0.016; // about one picture
const QUANTUM = 128; // samples in a call, by the Web Audio standard

registerProcessor("tap", class extends AudioWorkletProcessor {
  tracker = new PitchTracker(sampleRate);
  samples = new Float32Array(QUANTUM * Math.max(Math.round((HOP_S * sampleRate) / QUANTUM), 1));
  filled = 0;

  /** @param {Float32Array[][]} inputs */
  process([channels]) {
    this.samples.set(channels[0] ?? new Float32Array(QUANTUM), this.filled);
    this.filled += QUANTUM;
    if (this.filled < this.samples.length) return true;
    this.filled = 0;
    this.tracker.add(this.samples);
    const end = currentFrame + QUANTUM;
    /** @type {Heard} */
    const heard = {
      samples: this.samples, first: end - this.samples.length, midi: this.tracker.pitch(), sung_s: end / sampleRate - this.tracker.age_s,
    };
    this.port.postMessage(heard);
    return true;
  }
});
