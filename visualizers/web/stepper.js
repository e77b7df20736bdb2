// Steps through the song a line at a time: as it was sung, with its pitch fixed, and as it should go.
import { spansOf } from "./cards.js";
import { button, el, unpack } from "./dom.js";
import { Player } from "./player.js";
import { reveal } from "./reveal.js";
import { toneFile } from "./tones.js";
/** @import { LineClips, Phrase, ReviewView, Span } from "./data.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Send } from "./types.js" */

const LINE_MARGIN_S = 0.25; // as in coach/practice/lessons/pitch_correction.py
const WHOLE_S = 3600; // longer than any demonstration

export class Stepper {
  index = -1;
  clips = /** @type {LineClips | null} */ (null);
  urls = /** @type {string[]} */ ([]);
  title = el("p", { class: "which", "aria-live": "polite" });
  words = el("p", { class: "line-words" });
  here = el("div", { class: "times" });
  sounds = el("div", { class: "times sounds" });
  remark = el("p", { class: "hint" });
  back = button("‹", () => this.go(this.index - 1), { "aria-label": "Previous line" });
  next = button("›", () => this.go(this.index + 1), { "aria-label": "Next line" });
  start = button("Go through it line by line", () => this.begin(), { class: "begin" });
  // What differs from line to line stands below every button that is pressed again and again.
  panel = el("div", { class: "panel", hidden: "" }, el("div", { class: "times steps" }, this.back, this.title, this.next), this.sounds, this.words, this.here, this.remark);
  root = el("div", { class: "stepper" }, el("div", { class: "times" }, this.start), this.panel);

  /** Only an app, which `send` reaches, can fix a line. @param {ReviewView} view @param {Phrase[]} lines @param {Stage} stage @param {Send | null} send */
  constructor(view, lines, stage, send) {
    this.view = view;
    this.lines = lines;
    this.stage = stage;
    this.send = send;
    const shown = view.demonstrated && stage.player.recorded.demonstration;
    // It has a clock of its own, and so a player of its own.
    this.teacher = shown && new Player({ ...shown, offset_s: 0 }, { start_s: 0, end_s: Infinity }, () => {});
  }

  get span() {
    const [{ start_s, end_s }, { tracks }] = [this.lines[this.index], this.view];
    return { start_s: Math.max(start_s - LINE_MARGIN_S, tracks.start_s), end_s: Math.min(end_s + LINE_MARGIN_S, tracks.end_s) };
  }

  begin() {
    this.go(0);
    this.next.focus({ preventScroll: true });
    // Held by its top, so that the panel under it can grow and move nothing.
    reveal(this.stage.timeline.chart.canvas, "start", "");
  }

  /** @param {number} index */
  go(index) {
    this.index = index;
    const { span, lines, stage } = this;
    this.start.hidden = true;
    this.panel.hidden = false;
    this.back.disabled = index === 0;
    this.next.disabled = index === lines.length - 1;
    this.title.textContent = `Line ${index + 1} of ${lines.length}`;
    this.words.textContent = lines[index].words;
    const found = this.view.cards.flatMap((card) => {
      const moment = spansOf(card).find((each) => each.start_s < lines[index].end_s && each.end_s > lines[index].start_s);
      return moment && card.severity !== "polish" ? button(`${card.number}. ${card.heading}`, () => stage.press(moment, card), { class: `time ${card.category}` }) : [];
    });
    this.here.replaceChildren(...found);
    stage.timeline.show(span.start_s, span.end_s - span.start_s);
    stage.player.play(span);
    this.offer();
    this.send?.({ line: index });
  }

  /** @param {LineClips | null} clips */
  receive(clips) {
    if (clips?.line === this.clips?.line) return;
    this.clips = clips;
    if (clips?.line === this.index) this.offer();
  }

  /** @param {string} label @param {Blob} file @param {Span} span */
  clipButton(label, file, span, timed = true) {
    const url = URL.createObjectURL(file);
    const clip = { url: () => url, offset_s: span.start_s, timed };
    const own = { ...span }; // the player tells sounds apart by their spans
    this.urls.push(url);
    return button(label, () => this.stage.player.press(own, null, clip), { class: "time" });
  }

  /** That line of it, or all of it if the line was not found. @param {Player} teacher */
  demonstrationButton(teacher) {
    const line = this.view.demonstrated?.[this.index];
    const span = line ? { start_s: Math.max(line.start_s - LINE_MARGIN_S, 0), end_s: line.end_s + LINE_MARGIN_S } : { start_s: 0, end_s: WHOLE_S };
    return button(line ? "The original" : "The whole song", () => teacher.press(span, null), { class: "time" });
  }

  offer() {
    const { span, view, send, teacher } = this;
    const clips = this.clips?.line === this.index ? this.clips : null;
    const mp3 = (/** @type {string} */ base64) => new Blob([unpack(base64)], { type: "audio/mpeg" });
    const notes = teacher ? [] : view.melody?.notes.filter((note) => note.status !== "extra" && note.end_s > span.start_s && note.start_s < span.end_s);
    this.sounds.replaceChildren(
      button("You", () => this.stage.player.press(span, null), { class: "time" }),
      clips?.fixed ? this.clipButton("You, in tune", mp3(clips.fixed), span) : send ? button("You, in tune", () => {}, { class: "time", disabled: "" }) : "",
      notes?.length ? this.clipButton("The melody", toneFile(notes, span), span) : "",
      teacher ? this.demonstrationButton(teacher) : "",
      clips?.reference ? this.clipButton("The original", mp3(clips.reference), { ...span, end_s: span.start_s + clips.reference_s }, false) : ""); // last, as it comes late
    this.remark.textContent = [
      send && (!clips ? "Tuning this line…" : clips.fixed ? "“In tune” is your own voice, tuned by the computer." : "No note here needs tuning."),
      notes?.length ? "“The melody” is synthetic, as high and as fast as you sang." : send && "Choose the song's melody to hear how it should go.",
    ].filter(Boolean).join(" ");
    // It never shrinks, since near its foot a page that gets shorter scrolls by itself.
    this.panel.style.minHeight = `${this.panel.offsetHeight}px`;
  }

  destroy() {
    this.teacher?.destroy();
    for (const url of this.urls) URL.revokeObjectURL(url);
  }
}
