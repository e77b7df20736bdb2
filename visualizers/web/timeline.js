// The timeline: transport, numbered regions, the chart, a playhead, zoom and span selection.
import { spansOf } from "./cards.js";
import { AXIS_PX, Chart, GUTTER_PX } from "./chart.js";
import { button, clamp, clock, el, spanLabel } from "./dom.js";
import { wordLane } from "./melody.js";
/** @import { Excluded, Lane, Mark, Placed, Span, Staged, Word } from "./data.js" */
/** @import { Player } from "./player.js" */

const SPEEDS = [1, 0.75, 0.5];
const CLOSEST_S = 1.5;
const CLOSE_S = 15; // about a line: from here in, every moment of a card is marked
/** @type {Record<string, string>} */
const LEFT_OUT = {
  speech: "talk, not coached",
  instrument: "instrument, not coached",
  noise: "noise, not coached",
  unheard: "not heard by the model",
};

/** @param {number | null} cents */
export function tuningNote(cents) {
  if (cents == null) return "";
  return `Note lines follow your own tuning, ${Math.abs(cents) < 2 ? "which is" : `${Math.abs(cents)} cents ${cents < 0 ? "below" : "above"}`} A440.`;
}

/** @param {Lane["heard"]} heard @param {Span} whole */
export function unheard(heard, whole) {
  if (!heard?.length) return [];
  return [[whole.start_s, heard[0].start_s], [heard[heard.length - 1].end_s, whole.end_s]]
    .filter(([start_s, end_s]) => end_s - start_s > 0.05)
    .map(([start_s, end_s]) => ({ start_s, end_s, heard: "unheard" }));
}

export class Timeline {
  /** @type {[HTMLElement, Span, Mark?][]} All that sits on the time axis, and the card that lights it up. */
  placed = [];
  selection = /** @type {Span | null} */ (null);
  playButton = button("", () => this.player.toggle(), { class: "play" });
  readout = el("span", { class: "readout" });
  playhead = el("div", { class: "playhead" });
  marquee = el("div", { class: "marquee", hidden: "" });
  surface = el("div", { class: "surface" }, this.marquee, this.playhead);
  scroller = el("input", { type: "range", min: 0, max: 1, step: "any", "aria-label": "Scroll the timeline" });
  hint = el("p", { class: "hint" }, "Press a number to hear that moment, or drag across the chart to choose a part.");
  selectionBar = el("p", { class: "selection", hidden: "" });
  trouble = el("p", { class: "warning", role: "alert", hidden: "" }, "This browser could not play the sound.");

  /** @param {Staged} view @param {Lane[]} lanes @param {Excluded[]} excluded @param {Player} player @param {((span: Span) => void) | null} onSpan */
  constructor(view, lanes, excluded, player, onSpan) {
    this.lanes = lanes;
    this.player = player;
    this.onSpan = onSpan;
    this.whole = player.whole;
    this.whole_s = this.whole.end_s - this.whole.start_s;
    this.from_s = this.whole.start_s;
    this.to_s = this.whole.end_s;
    this.chart = new Chart(view.tracks, view.melody?.notes);
    this.surface.title = tuningNote(view.tracks.tuning_cents);
    this.root = el("section", { class: "timeline", "aria-label": "Timeline" },
      this.buildToolbar(), this.buildStage(excluded, view.words),
      el("div", {}, this.scroller, this.hint, this.selectionBar, this.trouble), player.audio);
    this.listen(this.surface);
    this.observer = new ResizeObserver(() => this.redraw());
    this.observer.observe(this.chart.canvas);
  }

  buildToolbar() {
    const { player } = this;
    const loop = button("Loop", () => {
      player.loop = !player.loop;
      loop.setAttribute("aria-pressed", String(player.loop));
    }, { "aria-pressed": "false", title: "Play it again and again" });
    const music = player.hasMusic !== null && button("With the music", (event) => {
      player.switchMix();
      /** @type {HTMLElement} */ (event.currentTarget).setAttribute("aria-pressed", String(player.hasMusic));
    }, { "aria-pressed": String(player.hasMusic) });
    const speeds = SPEEDS.map((speed) => button(`${speed}×`, (event) => {
      player.setSpeed(speed);
      for (const each of speeds) each.setAttribute("aria-pressed", String(each === event.currentTarget));
    }, { "aria-pressed": String(speed === 1), title: "Speed, at the same pitch" }));
    return el("div", { class: "toolbar" },
      this.playButton, this.readout, loop, music,
      el("span", { class: "group", role: "group", "aria-label": "Speed" }, speeds),
      el("span", { class: "group", role: "group", "aria-label": "Zoom" },
        button("−", () => this.zoom(2), { "aria-label": "Zoom out" }),
        button("+", () => this.zoom(0.5), { "aria-label": "Zoom in" }),
        button("All", () => this.zoom(Infinity), { title: "Show the whole take" })));
  }

  /** @param {HTMLElement} element @param {Span} span @param {Mark=} card */
  place(element, span, card) {
    this.placed.push([element, span, card]);
    return element;
  }

  /** @param {Excluded} span */
  greyed(span) {
    return this.place(el("div", { class: "excluded", title: LEFT_OUT[span.heard] }, el("span", {}, LEFT_OUT[span.heard])), span);
  }

  // Regions that would cover each other go on further rows of their lane.
  /** @param {Lane} lane @param {HTMLElement[]} shades */
  buildLane({ label, cards, heard, shown = Infinity }, shades) {
    const rows = [{ end_s: -Infinity, chips: /** @type {HTMLElement[]} */ ([]) }];
    const room_s = label ? this.whole_s / 45 : 0;
    const marks = cards.flatMap((card) => spansOf(card).map((span, rank) => ({ span, card, rank })));
    for (const { span, card, rank } of marks.sort((a, b) => a.span.start_s - b.span.start_s)) {
      const ours = !card.regions.length;
      const look = `${card.category} ${card.severity} ${ours ? "ours" : ""} ${label ? "shared" : ""} ${rank < shown ? "" : "spare"}`;
      const text = ours ? `${card.heading} (our region)` : card.heading;
      const name = `${label ? `${label}, ` : ""}${card.number}. ${text}, ${spanLabel(span)}`;
      const content = [el("b", {}, String(card.number)), el("span", {}, text)];
      const chip = button(content, () => this.press(span, card), { class: `region ${look}`, title: name, "aria-label": `Play ${name}` });
      const row = rows.find((each) => each.end_s <= span.start_s + 0.05) ?? { end_s: 0, chips: [] };
      if (!rows.includes(row)) rows.push(row);
      row.end_s = Math.max(span.end_s, span.start_s + room_s);
      row.chips.push(this.place(chip, span, card));
      shades.push(this.place(el("div", { class: `shade ${look} ${card.number === 1 ? "" : "later"}` }), span, card));
    }
    return el("div", { class: label ? "named" : null },
      unheard(heard, this.whole).map((span) => this.greyed(span)),
      label && el("p", {}, label),
      rows.map((row) => el("div", { class: "lane" }, row.chips)));
  }

  /** @param {Excluded[]} excluded @param {Word[] | undefined} words */
  buildStage(excluded, words) {
    const shades = excluded.map((span) => this.greyed(span));
    const lanes = this.lanes.map((lane) => this.buildLane(lane, shades));
    this.surface.prepend(...shades);
    return el("div", { class: "stage", style: `--gutter: ${GUTTER_PX}px; --axis: ${AXIS_PX}px` },
      el("div", { class: "lanes" }, lanes), el("div", { class: "plot" }, this.chart.canvas, this.surface),
      el("div", { class: "lanes" }, wordLane(words, this)));
  }

  /** @param {HTMLElement} surface */
  listen(surface) {
    this.scroller.oninput = () => this.show(this.whole.start_s + this.scroller.valueAsNumber * (this.whole_s - this.length_s), this.length_s);
    const timeAt = (/** @type {MouseEvent} */ event) => {
      const box = surface.getBoundingClientRect();
      return this.from_s + clamp((event.clientX - box.left) / box.width, 0, 1) * this.length_s;
    };
    let down = /** @type {{x: number, at_s: number, dragged: boolean} | null} */ (null);
    surface.onpointerdown = (event) => {
      if (event.button) return;
      down = { x: event.clientX, at_s: timeAt(event), dragged: false };
      surface.setPointerCapture(event.pointerId);
    };
    surface.onpointermove = (event) => {
      if (!down || (!down.dragged && Math.abs(event.clientX - down.x) < 8)) return;
      down.dragged = true;
      const [start_s, end_s] = [down.at_s, timeAt(event)].sort((a, b) => a - b);
      this.select({ start_s, end_s });
    };
    surface.onpointerup = () => {
      if (down && !down.dragged) this.tap(down.at_s);
      down = null;
    };
    surface.onpointercancel = () => (down = null);
    surface.onwheel = (event) => {
      if (event.ctrlKey) this.zoom(Math.exp(event.deltaY / 200), timeAt(event));
      else if (Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      else this.show(this.from_s + (event.deltaX / surface.clientWidth) * this.length_s, this.length_s);
      event.preventDefault();
    };
  }

  /** A shaded region plays itself; anywhere else plays on from there. @param {number} at_s */
  tap(at_s) {
    for (const { label, card } of this.lanes.flatMap(({ label, cards }) => cards.map((card) => ({ label, card })))) {
      const span = spansOf(card).find((region) => region.start_s <= at_s && at_s <= region.end_s);
      if (span && ((card.severity !== "polish" && !label) || card === this.player.owner)) return this.press(span, card);
    }
    this.select(null);
    this.player.play(this.whole, null, at_s);
  }

  /** @param {Span} span @param {Placed | null} owner */
  press(span, owner) {
    const length_s = span.end_s - span.start_s;
    const tiny = (length_s / this.length_s) * this.surface.clientWidth < 12;
    if (tiny || span.start_s < this.from_s || span.end_s > this.to_s) {
      const shown_s = Math.max(tiny ? 8 : this.length_s, 1.5 * length_s);
      this.show((span.start_s + span.end_s - shown_s) / 2, shown_s);
    }
    this.player.press(span, owner);
  }

  /** @param {Span | null} span */
  select(span) {
    this.selection = span;
    this.marquee.hidden = this.selectionBar.hidden = !span;
    this.hint.hidden = Boolean(span);
    if (!span) return;
    this.position(this.marquee, span);
    this.selectionBar.replaceChildren(
      el("span", {}, `Selected ${spanLabel(span)}`),
      button("Play it", () => this.player.press(span, null)),
      this.onSpan ? button("Review only this", () => this.onSpan?.(span), { class: "primary" }) : "",
      button("Clear", () => this.select(null)));
  }

  get length_s() {
    return this.to_s - this.from_s;
  }

  /** @param {number} factor */
  zoom(factor, around_s = clamp(this.player.time_s, this.from_s, this.to_s)) {
    const length_s = Math.min(Math.max(this.length_s * factor, CLOSEST_S), this.whole_s);
    this.show(around_s - ((around_s - this.from_s) / this.length_s) * length_s, length_s);
  }

  /** @param {number} from_s @param {number} length_s */
  show(from_s, length_s) {
    length_s = Math.min(length_s, this.whole_s);
    this.from_s = clamp(from_s, this.whole.start_s, this.whole.end_s - length_s);
    this.to_s = this.from_s + length_s;
    this.redraw();
  }

  /** @param {number} time_s */
  percent(time_s) {
    return (100 * (time_s - this.from_s)) / this.length_s;
  }

  /** @param {HTMLElement} element @param {Span} span */
  position(element, span) {
    const [left, right] = [span.start_s, span.end_s].map((time_s) => clamp(this.percent(time_s), 0, 100));
    element.style.display = right > left ? "" : "none";
    element.style.setProperty("--left", `${left}%`);
    element.style.width = `${right - left}%`;
  }

  redraw() {
    this.chart.draw(this.from_s, this.to_s);
    for (const [element, span] of this.placed) this.position(element, span);
    if (this.selection) this.position(this.marquee, this.selection);
    const room_s = this.whole_s - this.length_s;
    this.scroller.hidden = room_s < 0.01;
    this.scroller.valueAsNumber = (this.from_s - this.whole.start_s) / (room_s || 1);
    this.root.classList.toggle("close", this.length_s < Math.min(CLOSE_S, this.whole_s));
    this.wasInView = false;
    this.update();
  }

  update() {
    const { time_s, playing, owner, failed } = this.player;
    const inView = time_s >= this.from_s - 0.01 && time_s <= this.to_s;
    // The view turns the page with the playhead, unless the viewer has scrolled away from it.
    // A sound that ends in view overshoots a little, which is no reason to turn it.
    const goesOn = !this.player.clip && (time_s < this.from_s || this.player.span.end_s > this.to_s + 0.01);
    if (playing && this.wasInView && !inView && goesOn) return this.show(time_s, this.length_s);
    this.wasInView = inView;
    this.playhead.hidden = !inView || this.player.clip?.timed === false;
    this.playhead.style.left = `${this.percent(time_s)}%`;
    this.readout.textContent = `${clock(time_s, 1)} / ${clock(this.whole.end_s, 1)}`;
    const label = playing ? "Pause" : "Play";
    if (this.playButton.textContent !== label) this.playButton.textContent = label;
    this.playButton.classList.toggle("playing", playing);
    this.trouble.hidden = !failed;
    for (const [element, , card] of this.placed) if (card) element.classList.toggle("active", card === owner);
  }
}
