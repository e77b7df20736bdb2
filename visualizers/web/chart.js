// Draws the pitch trace on named notes, the waveform and the time axis. The work for one drawing
// is one pass over the frames in view, whatever the take's length.
import { clamp, clock, el, noteName, unpack } from "./dom.js";
import { NOTE_COLOURS, OFF_COLOUR } from "./melody.js";
/** @import { Target, Tracks } from "./data.js" */
/** @import { Frame } from "./types.js" */

const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800];
export const GUTTER_PX = 36;
export const AXIS_PX = 20;
const WAVE_SHARE = 0.22;
const PITCH_PX_PER_S = 8; // with less room, a pitch line is only dust

export class Chart {
  /** @param {Tracks} tracks @param {Target[]} targets */
  constructor(tracks, targets = []) {
    this.tracks = tracks;
    // On the same note lines as the trace, which follow the singer's tuning.
    this.targets = targets.map((note) => ({ ...note, midi: note.midi - (tracks.tuning_cents ?? 0) / 100 }));
    this.waveform = unpack(tracks.waveform);
    this.cents = new Uint16Array(unpack(tracks.pitch).buffer);
    this.canvas = el("canvas", { role: "img", "aria-label": "Pitch and waveform of the take over time" });
  }

  /** @param {number} from_s @param {number} to_s */
  draw(from_s, to_s) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const pen = this.canvas.getContext("2d");
    if (!width || !pen) return;
    const scale = window.devicePixelRatio || 1;
    this.canvas.width = width * scale;
    this.canvas.height = height * scale;
    const style = getComputedStyle(this.canvas);
    pen.scale(scale, scale);
    pen.fillStyle = pen.strokeStyle = style.color;
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = "middle";

    const x = (/** @type {number} */ time_s) => GUTTER_PX + ((time_s - from_s) / (to_s - from_s)) * (width - GUTTER_PX);
    const waveHeight = (height - AXIS_PX) * WAVE_SHARE;
    const pitchHeight = height - AXIS_PX - waveHeight;
    const frame = { pen, x, from_s, to_s, width };
    this.drawAxis(frame, height);
    if (x(from_s + 1) - x(from_s) >= PITCH_PX_PER_S) {
      this.drawWaveform(frame, pitchHeight + waveHeight / 2, waveHeight / 2 - 2);
      this.drawPitch(frame, pitchHeight);
    } else {
      this.drawWaveform(frame, height / 2, height / 2 - AXIS_PX - 10);
      pen.globalAlpha = 0.75;
      pen.fillText("Zoom in with + to see your notes", (GUTTER_PX + width) / 2, 14);
    }
  }

  /** @param {Frame} frame @param {number} start_s @param {number} length */
  inView({ from_s, to_s }, start_s, length) {
    return [from_s, to_s].map((time_s) => clamp(Math.ceil((time_s - start_s) / this.tracks.hop_s), 0, length));
  }

  /** @param {Frame} frame @param {number} height */
  drawAxis({ pen, x, from_s, to_s, width }, height) {
    const tick_s = TICKS_S.find((tick) => x(from_s + tick) - x(from_s) >= 64) ?? Math.max(...TICKS_S);
    pen.textAlign = "center";
    for (let n = Math.ceil(from_s / tick_s); n * tick_s <= to_s; n++) {
      const at = x(n * tick_s);
      pen.globalAlpha = 0.08;
      pen.fillRect(at, 0, 1, height - AXIS_PX);
      pen.globalAlpha = 0.75;
      if (at < width - 16) pen.fillText(clock(n * tick_s, tick_s < 1 ? 1 : 0), at, height - AXIS_PX / 2);
    }
  }

  /** @param {Frame} frame @param {number} middle @param {number} reach */
  drawWaveform(frame, middle, reach) {
    const { pen, x, width } = frame;
    const { start_s, hop_s } = this.tracks;
    const [first, stop] = this.inView(frame, start_s, this.waveform.length);
    const step = Math.max(1, Math.floor((stop - first) / width));
    const points = [];
    for (let index = first; index < stop; index += step) {
      const top = Math.max(...this.waveform.subarray(index, index + step));
      points.push([x(start_s + (index + 0.5) * hop_s), 0.5 + (reach * top) / 255]);
    }
    pen.globalAlpha = 0.45;
    pen.beginPath();
    for (const [at, size] of points) pen.lineTo(at, middle - size);
    for (const [at, size] of points.reverse()) pen.lineTo(at, middle + size);
    pen.fill();
  }

  // The notes in view, without the odd stray frame, and never fewer than eight.
  /** @param {number} first @param {number} stop @param {Target[]} targets */
  noteRange(first, stop, targets) {
    let sung = this.cents.subarray(first, stop).filter(Boolean);
    if (!sung.length) sung = this.cents.filter(Boolean);
    sung.sort();
    let [low, high] = [0.01, 0.995].map((share) => sung[Math.floor(share * sung.length)] / 100);
    for (const { midi } of targets) [low, high] = [Math.min(low, midi), Math.max(high, midi)];
    const margin = Math.max(1, (8 - (high - low)) / 2);
    return [Math.floor(low - margin) + 0.5, Math.ceil(high + margin) - 0.5];
  }

  /** @param {Frame} frame @param {number} height */
  drawPitch(frame, height) {
    const { pen, x, width } = frame;
    const { pitch_start_s, hop_s } = this.tracks;
    const [first, stop] = this.inView(frame, pitch_start_s, this.cents.length);
    const targets = this.targets.filter((note) => note.end_s > frame.from_s && note.start_s < frame.to_s);
    const [low, high] = this.noteRange(first, stop, targets);
    const y = (/** @type {number} */ midi) => (height * (high - midi)) / (high - low);
    const row = height / (high - low);
    const named = row >= 12 ? null : row >= 6.5 ? [0, 2, 4, 7, 9] : row >= 3.2 ? [0, 4, 7] : [0];
    pen.textAlign = "right";
    for (let midi = Math.ceil(low); midi < high; midi++) {
      const hasName = !named || named.includes(midi % 12);
      pen.globalAlpha = hasName ? 0.16 : 0.06;
      pen.fillRect(GUTTER_PX, Math.round(y(midi)), width, 1);
      pen.globalAlpha = 0.75;
      const name = noteName(midi);
      if (hasName && y(midi) > 5) pen.fillText(name, GUTTER_PX - 5, y(midi));
    }

    pen.beginPath();
    pen.rect(GUTTER_PX, 0, width, height);
    pen.clip();
    pen.save();
    for (const note of targets) {
      const thick = clamp(0.8 * row, 5, 14);
      const length = Math.max(x(note.end_s) - x(note.start_s) - 1, 1);
      pen.fillStyle = pen.strokeStyle = NOTE_COLOURS[note.status] ?? OFF_COLOUR;
      pen.globalAlpha = note.status === "in_tune" ? 0.35 : 0.8;
      pen[note.status === "missed" ? "strokeRect" : "fillRect"](x(note.start_s), y(note.midi) - thick / 2, length, thick);
    }
    pen.restore();
    pen.beginPath();
    let joined = false;
    for (let index = first; index < stop; index++) {
      const at = x(pitch_start_s + index * hop_s);
      const level = y(this.cents[index] / 100);
      if (this.cents[index] && !joined) pen.moveTo(at - 0.01, level);
      if (this.cents[index]) pen.lineTo(at, level);
      joined = this.cents[index] > 0;
    }
    pen.globalAlpha = 1;
    pen.lineWidth = stop - first > 3 * width ? 1.4 : 2.2;
    pen.lineJoin = pen.lineCap = "round";
    pen.stroke();
  }
}
