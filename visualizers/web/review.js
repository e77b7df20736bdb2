// Puts the timeline and the cards together. `source` is {url(), offset_s}: where the sound is,
// and the time in the take at which it begins. `onSpan`, if given, is asked to review a span.

function mountReview(parent, view, source, onSpan) {
  const whole = { start_s: view.tracks.start_s, end_s: view.tracks.end_s };
  const lit = new Map();
  const player = new Player(source, whole, () => {
    timeline.update();
    for (const [item, card] of lit) card.classList.toggle("active", item === player.owner);
  });
  const timeline = new Timeline(view, player, onSpan);
  const press = (span, owner) => timeline.press(span, owner);

  view.cards.forEach((card, index) => lit.set(card, diagnosisCard(card, index, press)));
  for (const strength of view.strengths) lit.set(strength, strengthCard(strength, press));
  const [first, ...others] = Array.from({ length: view.slots }, (_, index) => lit.get(view.cards[index]) ?? openSlot(index));

  const { name, span, duration_s } = view.take;
  const extent = span ? `${spanLabel(span)} of ${clock(duration_s)}` : clock(duration_s);
  const root = el("div", { class: "review" },
    el("h2", {}, name, el("small", {}, `${extent} · model: ${view.model}`)),
    view.warnings.map((text) => el("p", { class: "warning" }, text)),
    timeline.root,
    el("div", { class: "lead" }, first,
      el("div", { class: "side" }, view.strengths.map((strength) => lit.get(strength)), summary(view))),
    el("div", { class: "others" }, others),
    cautions(view));
  parent.append(root);

  const redraw = () => timeline.redraw();
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  scheme.addEventListener("change", redraw);
  return {
    root,
    redraw,
    destroy() {
      scheme.removeEventListener("change", redraw);
      timeline.observer.disconnect();
      player.destroy();
      root.remove();
    },
  };
}
