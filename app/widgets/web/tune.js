// One line of an added song: hear its notes, alone or with the singer, and mend them.
import { button, clamp, clock, el, noteName, unpack } from "../../../visualizers/web/dom.js";
import { Player } from "../../../visualizers/web/player.js";
import { playNote, toneFile } from "../../../visualizers/web/tones.js";
import { Asking } from "./asking.js";
import { say, steadyButton } from "./microphone.js";
import { mounting } from "./mounting.js";
/** @import { Send } from "../../../visualizers/web/types.js" */
/** @import { TuneData, TuneNote } from "./data.js" */

const MIN_PX_PER_S = 60; // heuristic: a quick note can still be pressed
const MIN_ROWS = 12;
const REDRAWN_MS = 1500; // heuristic: an editor that comes back sooner was not closed by her
const HOW = "Press a note that sounds wrong. Faint ones were found with doubt, and never count against you.";
/** @type {Record<string, string>} */
const LEFT_OUT = { rap: "Marked as rap, so no note here is judged.", not_mine: "Marked as not yours, so no note here is judged." };

class TuneEditor {
  chosen_s = /** @type {number | null} */ (null); // the start of the note that was pressed
  wanted = 0; // the line, which may not have come yet
  sound = ""; // the one that was last played, with which the next line begins
  url = "";
  closed_ms = Infinity;
  asking = new Asking();
  title = el("strong", { "aria-live": "polite" });
  back = button("‹", () => this.go(-1), { "aria-label": "Previous line" });
  next = button("›", () => this.go(1), { "aria-label": "Next line" });
  head = el("div", { class: "head", hidden: "" });
  board = el("div", { class: "board", role: "group", "aria-label": "The line's notes" });
  view = el("div", { class: "view" }, this.board);
  status = el("p", { role: "status" });
  words = el("input", { type: "text", maxlength: 1000, placeholder: "The words of this line", "aria-label": "The words of this line" });
  sounds = { singer: button("With the singer", () => this.press("singer"), { class: "main play" }), alone: button("The tune alone", () => this.press("alone"), { class: "play" }) };
  moves = Object.entries({ Higher: 1, Lower: -1, "Octave up": 12, "Octave down": -12 }).map(([label, by]) => button(label, () => this.move(by)));
  confirm = button("It is right", () => this.move(0));
  remove = button("Delete", () => this.onNote("delete"));
  split = button("Split here", () => this.onNote("split"));
  join = steadyButton("Join with next", () => this.ask({ do: "join" }));
  marks = { rap: button("Rap", () => this.mark("rap")), not_mine: button("Not mine", () => this.mark("not_mine")) };
  undo = button("Undo", () => this.ask({ do: "undo" }));

  /** @param {ParentNode} parent @param {TuneData} data */
  constructor(parent, data) {
    this.data = data;
    this.player = new Player({ url: () => this.url, offset_s: 0 }, { start_s: 0, end_s: Infinity }, () => this.follow());
    this.words.onchange = () => this.ask({ do: "words", words: this.words.value });
    this.root = el("div", { class: "tune" },
      el("div", { class: "row steps" }, this.back, this.title, this.next),
      el("div", { class: "row even" }, Object.values(this.sounds)),
      this.view, this.status,
      el("div", { class: "even pairs", role: "group", "aria-label": "This note" }, this.moves, this.confirm, this.remove),
      this.words,
      el("div", { class: "row even", role: "group", "aria-label": "This line" }, this.split, this.join, Object.values(this.marks), this.undo));
    parent.append(this.root);
  }

  /** Streamlit builds the window anew when the page behind it changes. Her note and unsent edits carry over.
   * @param {TuneEditor} earlier */
  carryOn({ data, chosen_s, wanted, asking, words }) {
    Object.assign(this, { data, chosen_s, wanted });
    this.words.value = words.value;
    this.asking.takeOver(asking);
    if (words.value !== data.words) this.ask({ do: "words", words: words.value });
    this.draw();
  }

  get chosen() {
    return this.data.notes.find((note) => note.start_s === this.chosen_s);
  }

  /** @param {TuneData} data @param {Send} send */
  update(data, send) {
    if (!this.asking.answered(data.done_id, send)) return; // what was pressed since is on the screen already
    const isAnother = data.line !== this.data.line;
    if (isAnother || !this.words.matches(":focus")) this.words.value = data.words;
    Object.assign(this, { data: structuredClone(data), wanted: data.line });
    this.draw();
    if (!isAnother) return;
    this.view.scrollLeft = 0;
    if (this.sound) this.play(this.sound);
  }

  /** @param {object} what */
  ask(what) {
    this.asking.ask({ line: this.data.line, ...what });
  }

  /** @param {number} step */
  go(step) {
    this.wanted = clamp(this.wanted + step, 0, this.data.n_lines - 1);
    this.ask({ do: "show", line: this.wanted });
  }

  /** @param {string} why */
  mark(why) {
    this.data.why = this.data.why === why ? "" : why;
    this.ask({ do: "mark", why: this.data.why });
    this.draw();
  }

  /** It is heard and seen at once, before the server answers. @param {number} semitones */
  move(semitones) {
    const note = this.chosen;
    if (!note) return;
    Object.assign(note, { midi: clamp(note.midi + semitones, 0, 127), sure: true });
    this.ask({ do: "move", note_s: note.start_s, semitones });
    this.choose(note);
  }

  /** @param {string} what */
  onNote(what) {
    this.ask({ do: what, note_s: this.chosen_s });
    this.chosen_s = null;
    this.draw();
  }

  /** @param {TuneNote} note */
  choose(note) {
    this.chosen_s = note.start_s;
    this.data.problem = "";
    playNote(note.midi);
    this.draw();
  }

  /** Pressing what is playing stops it. @param {string} sound */
  press(sound) {
    if (this.player.playing && sound === this.sound) this.player.audio.pause();
    else this.play(sound);
  }

  /** @param {string} sound */
  play(sound) {
    const { notes, start_s, end_s, with_singer } = this.data;
    URL.revokeObjectURL(this.url);
    this.url = URL.createObjectURL(sound === "alone" ? toneFile(notes, this.data) : new Blob([unpack(with_singer)], { type: "audio/mpeg" }));
    this.sound = sound;
    this.player.play({ start_s: 0, end_s: end_s - start_s });
  }

  follow() {
    const { player, view, board, data } = this;
    const share = player.time_s / (data.end_s - data.start_s);
    for (const [sound, own] of Object.entries(this.sounds)) own.ariaPressed = String(player.playing && sound === this.sound);
    this.head.hidden = !player.playing;
    this.head.style.left = `${Math.min(100 * share, 99.5)}%`;
    if (player.playing) view.scrollLeft = share * board.clientWidth - view.clientWidth / 2;
  }

  draw() {
    const { chosen, data } = this;
    this.drawNotes();
    say(this.title, `Line ${data.line + 1} of ${data.n_lines} · ${clock(data.start_s)}`);
    const about = chosen ? nameOf(chosen) : LEFT_OUT[data.why] ?? (data.notes.length ? HOW : "No notes were found in this line.");
    say(this.status, data.problem || about, !!(data.problem || chosen));
    for (const each of [...this.moves, this.remove]) each.disabled = !chosen;
    this.confirm.disabled = !chosen || chosen.sure;
    this.split.disabled = !chosen || chosen === data.notes[0];
    this.back.disabled = !data.line;
    this.next.disabled = this.join.disabled = data.line === data.n_lines - 1;
    this.undo.disabled = !data.can_undo;
    this.sounds.alone.disabled = !data.notes.length;
    for (const [why, own] of Object.entries(this.marks)) own.ariaPressed = String(why === data.why);
  }

  drawNotes() {
    const { board, chosen, data: { notes, start_s, end_s } } = this;
    const pitches = notes.map((note) => note.midi);
    const [low, high] = [Math.min(...pitches), Math.max(...pitches)];
    const rows = Math.max(high - low + 4, MIN_ROWS);
    const across = (/** @type {number} */ length_s) => `${(100 * length_s) / (end_s - start_s)}%`;
    const hadFocus = board.matches(":focus-within");
    const bars = notes.map((note) => {
      const kinds = ["bar", note.sure ? "" : "doubted", note.skipped ? "skipped" : ""].join(" ");
      const bar = button("", () => this.choose(note), { class: kinds, "aria-label": nameOf(note), "aria-pressed": String(note === chosen) });
      const top = `${50 - (100 * (note.midi - (low + high) / 2)) / rows}%`;
      Object.assign(bar.style, { left: across(note.start_s - start_s), width: across(note.end_s - note.start_s), top });
      return bar;
    });
    board.style.minWidth = `${MIN_PX_PER_S * (end_s - start_s)}px`;
    board.replaceChildren(...bars, this.head);
    if (hadFocus && chosen) bars[notes.indexOf(chosen)].focus({ preventScroll: true });
  }

  destroy() {
    this.closed_ms = performance.now();
    this.player.destroy();
    this.asking.close();
    URL.revokeObjectURL(this.url);
  }
}

/** @param {TuneNote} note */
function nameOf({ midi, start_s, sure }) {
  return `${noteName(midi)} at ${clock(start_s, 1)}${sure ? "" : ", found with doubt"}`;
}

let latest = /** @type {TuneEditor | null} */ (null);

export default mounting((parent, /** @type {TuneData} */ data) => {
  const editor = new TuneEditor(parent, data);
  if (latest && performance.now() - latest.closed_ms < REDRAWN_MS) editor.carryOn(latest);
  latest = editor;
  return editor;
});
