// Puts the timeline and the cards together. `send`, if given, tells the app what was chosen.

/** @param {ParentNode} parent @param {...Child} content */
function mountStill(parent, ...content) {
  const root = el("div", { class: "review" }, ...content);
  parent.append(root);
  return { root, redraw() {}, destroy: () => root.remove() };
}

// A player, its timeline, and the cards that light up with them.
class Stage {
  /** @param {Staged} view @param {Lane[]} lanes @param {Excluded[]} excluded @param {Source} source @param {((span: Span) => void) | null} onSpan */
  constructor(view, lanes, excluded, source, onSpan) {
    this.tuning_cents = view.tracks.tuning_cents ?? 0;
    for (const lane of lanes) for (const [index, card] of lane.cards.entries()) card.number ??= index + 1;
    this.cards = /** @type {Map<Item, HTMLElement>} */ (new Map());
    this.player = new Player(source, view.tracks, () => {
      this.timeline.update();
      for (const [item, card] of this.cards) card.classList.toggle("active", item === this.player.owner);
    });
    this.timeline = new Timeline(view, lanes, excluded, this.player, onSpan);
    this.press = this.timeline.press.bind(this.timeline);
  }

  /** @param {Item} item @param {HTMLElement} card */
  lit(item, card) {
    this.cards.set(item, card);
    return card;
  }

  /** @param {ParentNode} parent @param {...Child} content */
  mount(parent, ...content) {
    const { root } = mountStill(parent, ...content);
    root.dataset.tuning = String(this.tuning_cents);
    const redraw = () => this.timeline.redraw();
    const scheme = matchMedia("(prefers-color-scheme: dark)");
    scheme.addEventListener("change", redraw);
    const destroy = () => {
      scheme.removeEventListener("change", redraw);
      this.timeline.observer.disconnect();
      this.player.destroy();
      root.remove();
    };
    return { root, redraw, destroy };
  }
}

/** @param {Take} take @param {Child} detail */
function takeHeading({ name, span, duration_s }, detail) {
  const extent = span ? `${spanLabel(span)} of ${clock(duration_s)}` : clock(duration_s);
  return el("h2", {}, name, el("small", {}, extent, detail && " · ", detail));
}

/** With `leads`, the first stands out and the rest are folded. @param {{slots: number}} view @param {Review} review @param {Stage} stage @param {boolean} leads @param {Send | null} send */
function slots(view, review, stage, leads, send) {
  return Array.from({ length: view.slots }, (_, index) => {
    const card = review.cards[index];
    return card ? stage.lit(card, diagnosisCard(card, leads && !index, stage.press, send, leads && index > 0)) : openSlot(index);
  });
}

/** @param {Lane["heard"]} heard @param {Span} whole */
function unheard(heard, whole) {
  if (!heard?.length) return [];
  return [[whole.start_s, heard[0].start_s], [heard[heard.length - 1].end_s, whole.end_s]]
    .filter(([start_s, end_s]) => end_s - start_s > 0.05)
    .map(([start_s, end_s]) => ({ start_s, end_s, heard: "unheard" }));
}

/** @param {ParentNode} parent @param {ReviewView} view @param {Source} source @param {Send | null} send */
function mountReview(parent, view, source, send) {
  const lanes = view.cards.map((card, index) => ({ cards: [Object.assign(card, { number: index + 1 })], shown: SHOWN_MOMENTS }));
  const excluded = [...view.excluded, ...unheard(view.heard, view.tracks)];
  const stage = new Stage(view, lanes, excluded, source, send ? (span) => send({ span }) : null);
  const [first, ...others] = slots(view, view, stage, true, send);
  const strengths = view.strengths.map((strength) => stage.lit(strength, strengthCard(strength, stage.press)));
  const stepper = view.phrases?.length ? new Stepper(view, view.phrases, stage, send) : null;
  if (stepper) stage.timeline.root.append(stepper.root);
  const model = view.model && view.model !== "acoustic" && `model: ${view.model}`;
  const mounted = stage.mount(parent,
    takeHeading(view.take, [model, view.preferences, view.spent].filter(Boolean).join(" · ")),
    view.teacher_note && el("section", { class: "teacher" }, el("p", { class: "kicker" }, "From your teacher"), el("p", {}, view.teacher_note)),
    view.verdict && el("p", { class: "verdict" }, prose(view.verdict)),
    el("div", { class: "lead" }, first),
    notes(view),
    stage.timeline.root,
    noteByNote(view.melody, stage.press),
    el("div", { class: "rest" }, profile(view), el("div", { class: "others" }, others, strengths)),
    scorecard(view.scorecard, false),
    rawReplies(view),
    cautions(view));
  mounted.root.classList.add("one");
  return {
    ...mounted,
    receive: (/** @type {LineClips | null} */ clips) => stepper?.receive(clips),
    destroy() {
      stepper?.destroy();
      mounted.destroy();
    },
  };
}
