// The timeline: transport, numbered regions, the chart, a playhead, zoom and span selection.

const SPEEDS = [1, 0.75, 0.5];
const CLOSEST_S = 1.5;
const LEFT_OUT = {
  speech: "talk, not coached",
  instrument: "instrument, not coached",
  noise: "noise, not coached",
  unheard: "not heard by the model",
};

class Timeline {
  constructor(view, player, onSpan) {
    Object.assign(this, { view, player, onSpan, whole: player.whole, selection: null });
    this.from_s = this.whole.start_s;
    this.to_s = this.whole.end_s;
    this.chart = new Chart(view.tracks, view.targets);
    this.placed = []; // [element, span] for all that sits on the time axis
    this.owned = []; // [element, card] for all that lights up with a card
    this.root = el("section", { class: "timeline", "aria-label": "Timeline" },
      this.buildToolbar(), this.buildStage(), this.buildFooter(), player.audio);
    this.observer = new ResizeObserver(() => this.redraw());
    this.observer.observe(this.chart.canvas);
  }

  buildToolbar() {
    const { player } = this;
    this.playButton = button("", () => player.toggle(), { class: "play" });
    this.readout = el("span", { class: "readout" });
    const loop = button("Loop", () => {
      player.loop = !player.loop;
      loop.setAttribute("aria-pressed", player.loop);
    }, { "aria-pressed": "false" });
    const speeds = SPEEDS.map((speed) => button(`${speed}×`, (event) => {
      player.setSpeed(speed);
      for (const each of speeds) each.setAttribute("aria-pressed", each === event.currentTarget);
    }, { "aria-pressed": String(speed === 1), title: "Speed, at the same pitch" }));
    return el("div", { class: "toolbar" },
      this.playButton, this.readout, loop,
      el("span", { class: "group", role: "group", "aria-label": "Speed" }, speeds),
      el("span", { class: "group", role: "group", "aria-label": "Zoom" },
        button("−", () => this.zoom(2), { "aria-label": "Zoom out" }),
        button("+", () => this.zoom(0.5), { "aria-label": "Zoom in" }),
        button("Fit", () => this.zoom(Infinity), { title: "Show the whole take" })));
  }

  place(element, span, card) {
    this.placed.push([element, span]);
    if (card) this.owned.push([element, card]);
    return element;
  }

  greyed(span) {
    return this.place(el("div", { class: "excluded", title: LEFT_OUT[span.heard] }, el("span", {}, LEFT_OUT[span.heard])), span);
  }

  // Regions that would cover each other go on further rows of their lane.
  buildLane({ label, cards, heard }, shades) {
    const rows = [{ end_s: -Infinity, chips: [] }];
    const room_s = label ? (this.whole.end_s - this.whole.start_s) / 45 : 0;
    const marks = cards.flatMap((card) => spansOf(card).map((span) => [span, card]));
    for (const [span, card] of marks.sort(([a], [b]) => a.start_s - b.start_s)) {
      const ours = !card.regions.length;
      const look = `${card.category} ${card.severity} ${ours ? "ours" : ""} ${label ? "shared" : ""}`;
      const text = ours ? `${card.heading} (our region)` : card.heading;
      const name = `${label ? `${label}, ` : ""}${card.number}. ${text}, ${spanLabel(span)}`;
      const content = [el("b", {}, String(card.number)), el("span", {}, text)];
      const chip = button(content, () => this.press(span, card), { class: `region ${look}`, title: name, "aria-label": `Play ${name}` });
      let row = rows.find((each) => each.end_s <= span.start_s + 0.05);
      if (!row) rows.push((row = { chips: [] }));
      row.end_s = Math.max(span.end_s, span.start_s + room_s);
      row.chips.push(this.place(chip, span, card));
      shades.push(this.place(el("div", { class: `shade ${look}` }), span, card));
    }
    return el("div", { class: label ? "named" : null },
      unheard(heard, this.whole).map((span) => this.greyed(span)),
      label && el("p", {}, label),
      rows.map((row) => el("div", { class: "lane" }, row.chips)));
  }

  buildStage() {
    const shades = this.view.excluded.map((span) => this.greyed(span));
    const lanes = this.view.lanes.map((lane) => this.buildLane(lane, shades));
    this.playhead = el("div", { class: "playhead" });
    this.marquee = el("div", { class: "marquee", hidden: "" });
    this.surface = el("div", { class: "surface" }, shades, this.marquee, this.playhead);
    this.listen(this.surface);
    return el("div", { class: "stage", style: `--gutter: ${GUTTER_PX}px; --axis: ${AXIS_PX}px` },
      el("div", { class: "lanes" }, lanes), el("div", { class: "plot" }, this.chart.canvas, this.surface),
      el("div", { class: "lanes" }, wordLane(this.view.words, this)));
  }

  buildFooter() {
    this.scroller = el("input", { type: "range", min: 0, max: 1, step: "any", "aria-label": "Scroll the timeline" });
    this.scroller.oninput = () => {
      const room_s = this.whole.end_s - this.whole.start_s - this.length_s;
      this.show(this.whole.start_s + this.scroller.value * room_s, this.length_s);
    };
    const cents = this.view.tracks.tuning_cents;
    const tuning = cents == null ? "" :
      ` Note lines follow your own tuning, ${Math.abs(cents) < 2 ? "which is" : `${Math.abs(cents)} cents ${cents < 0 ? "below" : "above"}`} A440.`;
    this.hint = el("p", { class: "hint" }, `Press a number to hear that spot, or drag across the chart to select.${tuning}`);
    this.selectionBar = el("p", { class: "selection", hidden: "" });
    this.trouble = el("p", { class: "warning", role: "alert", hidden: "" }, "This browser could not play the sound.");
    return el("div", {}, this.scroller, this.hint, this.selectionBar, this.trouble);
  }

  listen(surface) {
    const timeAt = (event) => {
      const box = surface.getBoundingClientRect();
      return this.from_s + clamp((event.clientX - box.left) / box.width, 0, 1) * this.length_s;
    };
    let down = null;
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

  // A shaded region plays itself; anywhere else plays on from there.
  tap(at_s) {
    for (const [{ label }, card] of this.view.lanes.flatMap((lane) => lane.cards.map((each) => [lane, each]))) {
      const span = spansOf(card).find((region) => region.start_s <= at_s && at_s <= region.end_s);
      if (span && ((card.severity !== "polish" && !label) || card === this.player.owner)) return this.press(span, card);
    }
    this.select(null);
    this.player.play(this.whole, null, at_s);
  }

  press(span, owner) {
    const length_s = span.end_s - span.start_s;
    const tiny = (length_s / this.length_s) * this.surface.clientWidth < 12;
    if (tiny || span.start_s < this.from_s || span.end_s > this.to_s) {
      const shown_s = Math.max(tiny ? 8 : this.length_s, 1.5 * length_s);
      this.show((span.start_s + span.end_s - shown_s) / 2, shown_s);
    }
    this.player.press(span, owner);
  }

  select(span) {
    this.selection = span;
    this.marquee.hidden = this.selectionBar.hidden = !span;
    this.hint.hidden = Boolean(span);
    if (!span) return;
    this.position(this.marquee, span);
    this.selectionBar.replaceChildren(
      el("span", {}, `Selected ${spanLabel(span)}`),
      button("Play it", () => this.player.press(span, null)),
      this.onSpan ? button("Review only this", () => this.onSpan(span), { class: "primary" }) : "",
      button("Clear", () => this.select(null)));
  }

  get length_s() {
    return this.to_s - this.from_s;
  }

  zoom(factor, around_s = clamp(this.player.time_s, this.from_s, this.to_s)) {
    const length_s = Math.min(Math.max(this.length_s * factor, CLOSEST_S), this.whole.end_s - this.whole.start_s);
    this.show(around_s - ((around_s - this.from_s) / this.length_s) * length_s, length_s);
  }

  show(from_s, length_s) {
    length_s = Math.min(length_s, this.whole.end_s - this.whole.start_s);
    this.from_s = clamp(from_s, this.whole.start_s, this.whole.end_s - length_s);
    this.to_s = this.from_s + length_s;
    this.redraw();
  }

  percent(time_s) {
    return (100 * (time_s - this.from_s)) / this.length_s;
  }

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
    const room_s = this.whole.end_s - this.whole.start_s - this.length_s;
    this.scroller.hidden = room_s < 0.01;
    this.scroller.value = (this.from_s - this.whole.start_s) / (room_s || 1);
    this.wasInView = false;
    this.update();
  }

  update() {
    const { time_s, playing, owner, failed } = this.player;
    const inView = time_s >= this.from_s - 0.01 && time_s <= this.to_s;
    // The view turns the page with the playhead, unless the viewer has scrolled away from it.
    if (playing && this.wasInView && !inView) return this.show(time_s, this.length_s);
    this.wasInView = inView;
    this.playhead.hidden = !inView;
    this.playhead.style.left = `${this.percent(time_s)}%`;
    this.readout.textContent = `${clock(time_s, 1)} / ${clock(this.whole.end_s, 1)}`;
    const label = playing ? "Pause" : "Play";
    if (this.playButton.textContent !== label) this.playButton.textContent = label;
    this.playButton.classList.toggle("playing", playing);
    this.trouble.hidden = !failed;
    for (const [element, card] of this.owned) element.classList.toggle("active", card === owner);
  }
}
