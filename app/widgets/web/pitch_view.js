// The singer's pitch, scrolling over named notes, with any melody coming towards the playhead.
import { clamp, el, NOTE_NAMES, noteName } from "../../../visualizers/web/dom.js";
import { reveal } from "../../../visualizers/web/reveal.js";
import { say } from "./microphone.js";
/** @import { Along } from "./along.js" */
/** @import { Sheet, ShownNote } from "./types.js" */

const MIN_ROWS = 15; // an octave and a little
const PX_PER_S = 110; // heuristic: room for a word on a quick note
const NAMES_PX = 34;
const WORDS_PX = 26;
const TRAIL_S = 15; // more than the widest screen shows
const JOIN_S = 0.06; // heuristic: a longer gap breaks the line
const JOIN_SEMITONES = 2.5; // heuristic: so does a larger jump
const GLIDE = 0.12; // heuristic: of the way to where the rows should be, in each picture
const DOUBTED = 0.4; // heuristic: how strongly a note that was found with doubt is drawn
const LONG_WAIT_S = 3; // heuristic: a nearer line is in view
const HIT_COLOUR = "#1a9a4b"; // 3 to 1 or more on both themes

/** The rows to show so that all these pitches are in view, moving no more than it must.
 * @param {number[]} rows @param {number[]} pitches */
export function fitRows([low, high], pitches) {
  if (!pitches.length) return [low, high];
  const [least, most] = [Math.min(...pitches) - 2, Math.max(...pitches) + 2];
  const count = Math.max(most - least, MIN_ROWS);
  const bottom = most < low + 2 || least > high - 2 ? (least + most - count) / 2 : clamp(low, most - count, least);
  return [bottom, bottom + count];
}

export class PitchView {
  canvas = el("canvas", { role: "img", "aria-label": "Your pitch as you sing, over named notes" });
  name = el("output", { class: "note", "aria-label": "The note that you are singing", "aria-live": "off" });
  wait = el("span", { class: "wait" });
  words = [el("b"), el("span")];
  lyrics = el("div", { class: "lyrics" }, this.words);
  root = el("div", { class: "stage", hidden: "" }, this.canvas, this.name, this.wait, this.lyrics);
  trail = /** @type {{at_s: number, midi: number}[]} */ ([]);
  along = /** @type {Along | null} */ (null);
  target = /** @type {{midi: number, hit: boolean} | null} */ (null);
  wanted = [53, 53 + MIN_ROWS];
  rows = this.wanted;
  now_s = 0;
  frame = 0;

  /** @param {Along | null} along */
  open(along = null) {
    Object.assign(this, { along, trail: [], target: null });
    this.rows = this.wanted = fitRows(this.wanted, along?.notes.slice(0, 8).map((note) => note.midi) ?? []);
    this.root.hidden = false;
    this.lyrics.hidden = !along?.lines.some((line) => line.words);
    reveal(this.root.parentElement ?? this.root, "nearest", ""); // its status speaks for it
  }

  close() {
    this.root.hidden = true;
  }

  /** @param {number} at_s @param {number | null} midi @param {number} length_s */
  add(at_s, midi, length_s) {
    this.now_s = at_s;
    if (midi !== null) this.trail.push({ at_s, midi: this.along?.sing(at_s, midi, length_s) ?? midi });
    while (this.trail[0]?.at_s < at_s - TRAIL_S) this.trail.shift();
    this.sung = midi;
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  /** The median, so that one wild frame moves nothing. */
  get lately() {
    const pitches = this.trail.slice(-15).filter((point) => point.at_s > this.now_s - 0.4).map((point) => point.midi);
    return pitches.length < 6 ? [] : [pitches.sort((one, other) => one - other)[pitches.length >> 1]];
  }

  draw() {
    const { canvas, now_s } = this;
    const [width, height, scale] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
    const pen = canvas.getContext("2d");
    if (!pen || !width) return;
    const size = { width: Math.round(width * scale), height: Math.round(height * scale) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    const head = NAMES_PX + (width - NAMES_PX) * (this.along?.notes.length ? 0.3 : 0.8);
    const notes = this.along?.between(now_s - head / PX_PER_S, now_s + (width - head) / PX_PER_S) ?? [];
    const aims = [...notes, ...(this.target ? [this.target] : [])].map((note) => note.midi);
    this.wanted = fitRows(this.wanted, [...aims, ...(notes.length ? [] : this.lately)]);
    this.rows = this.rows.map((row, end) => row + GLIDE * (this.wanted[end] - row));
    const floor = height - (this.along?.notes.some((note) => note.word) ? WORDS_PX : 0);
    const row = floor / (this.rows[1] - this.rows[0]);
    const { color, fontFamily, accentColor, backgroundColor } = getComputedStyle(canvas);
    /** @type {Sheet} */
    const sheet = {
      pen, width, floor, row, ink: color, fontFamily,
      x: (at_s) => head + (at_s - now_s) * PX_PER_S,
      y: (midi) => floor - (midi - this.rows[0]) * row,
    };
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.textBaseline = "middle";
    this.drawRows(sheet);
    pen.save();
    pen.beginPath();
    pen.rect(NAMES_PX, 0, width, height);
    pen.clip();
    this.drawNotes(sheet, this.target ? [{ ...this.target, start_s: now_s - TRAIL_S, end_s: now_s + TRAIL_S, word: "", id: "", sure: true }] : notes);
    Object.assign(pen, { globalAlpha: 0.5, fillStyle: color }).fillRect(head, 0, 1, floor);
    this.drawTrail(sheet, accentColor, backgroundColor);
    pen.restore();
    say(this.name, this.sung ? noteName(this.sung) : "");
    const lines = this.along?.linesFrom(now_s) ?? [];
    for (const [at, node] of this.words.entries()) say(node, lines[at]?.words ?? "");
    say(this.wait, lines[0]?.wait_s > LONG_WAIT_S && !notes.some((note) => note.sure) ? `Sing in ${Math.ceil(lines[0].wait_s)} s` : "");
  }

  /** Shaded like a piano's black keys. @param {Sheet} sheet */
  drawRows({ pen, width, floor, row, ink, fontFamily, y }) {
    Object.assign(pen, { fillStyle: ink, font: `11px ${fontFamily}` });
    for (let midi = Math.ceil(this.rows[0]); midi < this.rows[1]; midi++) {
      const black = NOTE_NAMES[midi % 12].length > 1;
      const top = y(midi + 0.5);
      pen.globalAlpha = 0.07;
      if (black || [4, 11].includes(midi % 12)) pen.fillRect(0, top, width, black ? Math.min(row, floor - top) : 1);
      pen.globalAlpha = 0.8;
      if ((row >= 11 || !black) && y(midi) > 5 && y(midi) < floor - 5) pen.fillText(noteName(midi), 4, y(midi));
    }
  }

  /** A note that was hit is solid, so that colour is not the only sign. @param {Sheet} sheet @param {ShownNote[]} notes */
  drawNotes({ pen, floor, row, ink, fontFamily, x, y }, notes) {
    let free = -Infinity;
    for (const note of notes) {
      const strength = note.sure ? 1 : DOUBTED;
      Object.assign(pen, { fillStyle: note.hit ? HIT_COLOUR : ink, globalAlpha: strength * (note.hit ? 1 : 0.2), strokeStyle: ink, lineWidth: 1 });
      pen.beginPath();
      pen.roundRect(x(note.start_s), y(note.midi + 0.5), Math.max(x(note.end_s) - x(note.start_s) - 2, 2), row, 4);
      pen.fill();
      if (!note.hit) Object.assign(pen, { globalAlpha: strength * 0.7 }).stroke();
      if (!note.word) continue;
      const left = Math.max(x(note.start_s), free);
      Object.assign(pen, { globalAlpha: 1, font: `${note.hit ? 700 : 400} 16px ${fontFamily}` });
      pen.fillText(note.word, left, floor + WORDS_PX / 2);
      free = left + pen.measureText(note.word).width + 6;
    }
  }

  /** @param {Sheet} sheet @param {string} colour @param {string} paper */
  drawTrail({ pen, floor, x, y }, colour, paper) {
    Object.assign(pen, { globalAlpha: 1, strokeStyle: paper, fillStyle: colour, lineWidth: 5, lineJoin: "round" });
    pen.beginPath();
    let last = { at_s: -Infinity, midi: 0 };
    for (const point of this.trail.filter((each) => x(each.at_s) > 0)) {
      const joined = point.at_s - last.at_s < JOIN_S && Math.abs(point.midi - last.midi) < JOIN_SEMITONES;
      pen[joined ? "lineTo" : "moveTo"](x(point.at_s), clamp(y(point.midi), 0, floor));
      last = point;
    }
    pen.stroke(); // an edge, so that it shows on a lit note
    Object.assign(pen, { strokeStyle: colour, lineWidth: 3 }).stroke();
    pen.beginPath();
    if (last.at_s === this.now_s) pen.arc(x(last.at_s), clamp(y(last.midi), 0, floor), 5, 0, 2 * Math.PI);
    pen.fill();
  }
}
