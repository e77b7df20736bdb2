// The words of the review: five cards, the strength, the score and the cautions.

/** @type {Record<string, string[]>} */
const SEVERITIES = {
  major: ["▲ Major", "Enough to spoil the song"],
  minor: ["◆ Minor", "Audible, and worth fixing unless you meant it"],
  polish: ["○ Polish", "Within the normal range: the next thing worth refining"],
};

/** @type {Record<string, string>} */
const MARKS = { agrees: "✓ Our measurement agrees", differs: "≠ Our measurement differs", not_measured: "? Not measured" };

/** Where a model placed its claim; failing that, where we measured the same fault. @param {Item} item */
function spansOf(item) {
  return item.regions.length ? item.regions : item.check?.regions ?? [];
}

// A card plays its first region when pressed; each time button plays its own.
/** @param {Item} item @param {Press} press @param {Attributes} attributes @param {...Child} content */
function playable(item, press, attributes, ...content) {
  const times = spansOf(item).map((span) => button(spanLabel(span), (event) => {
    event.stopPropagation();
    press(span, item);
  }, { class: "time", "aria-label": `Play ${spanLabel(span)}` }));
  const ours = times.length > 0 && !item.regions.length && el("span", {}, "Our regions, not the model's:");
  const [head, body, ...rest] = content;
  const card = el("article", attributes, head, body, el("div", { class: "times" }, ours, times), rest);
  card.onclick = (event) => {
    const reading = /** @type {Element} */ (event.target).closest("details") || String(getSelection()).length > 0;
    if (times.length && !reading) press(spansOf(item)[0], item);
  };
  return card;
}

/** @param {Card} card */
function evidenceList(card) {
  if (!card.evidence.length) return null;
  const rows = card.evidence.map(({ name, value, unit }) => [name, unit === "count" ? `${value}` : `${value} ${value === 1 ? unit.replace(/(?<=cent|tone)s/, "") : unit}`]);
  if (card.confidence != null) rows.push(["chance that this verdict holds in another room", `${Math.round(100 * card.confidence)}%`]);
  return el("details", {}, el("summary", {}, "What was measured"),
    el("dl", {}, rows.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])));
}

/** What the app can do about a card. A report has no app behind it. @param {Card} card @param {Send} send */
function actions(card, send) {
  const buttons = Object.entries(card.actions ?? {}).map(([name, label]) => button(label, (event) => {
    event.stopPropagation();
    send({ [name]: card.issue });
  }, { class: name }));
  return buttons.length > 0 && el("div", { class: "times" }, buttons);
}

/** @param {Card} card @param {boolean} first @param {Press} press @param {Send | null} send */
function diagnosisCard(card, first, press, send) {
  const [severity, meaning] = SEVERITIES[card.severity] ?? [];
  const kicker = card.severity === "polish" ? "Refine this first" : "Work on this first";
  return playable(card, press, { class: `card ${card.category} ${card.severity} ${first ? "first" : ""}` },
    el("header", {},
      el("span", { class: "number" }, String(card.number)),
      el("div", {},
        el("p", { class: "kicker" }, first && `${kicker} · `, titled(card.category)),
        el("h3", {}, card.heading)),
      severity && el("span", { class: "severity", title: meaning }, severity)),
    el("p", { class: "claim" }, card.text),
    card.check && el("p", { class: `check ${card.check.mark}` }, el("b", {}, `${MARKS[card.check.mark]}. `), card.check.text),
    el("p", { class: "exercise" }, card.exercise ? [el("b", {}, "Try this. "), card.exercise] : "The model gave no exercise for this."),
    send && actions(card, send),
    evidenceList(card),
    similarClaims(card));
}

/** @param {number} index */
function openSlot(index) {
  return el("article", { class: "card open" },
    el("header", {}, el("span", { class: "number" }, String(index + 1)), el("h3", {}, "Open slot")),
    el("p", {}, "Nothing was reported here, and nothing is made up to fill it."));
}

/** @param {Review} review */
function notes(review) {
  const given = review.given_measurements ? ["This model was given our measurements as well as the audio, so its claims get no marks."] : [];
  return [...given, ...(review.warnings ?? [])].map((text) => el("p", { class: "warning" }, text));
}

/** @param {{raw_replies?: string[]}} review */
function rawReplies(review) {
  return (review.raw_replies ?? []).map((text) => el("details", { class: "raw" }, el("summary", {}, "Raw reply"), el("pre", {}, text)));
}

/** @param {Item} strength @param {Press} press */
function strengthCard(strength, press) {
  return playable(strength, press, { class: "card strength" },
    el("header", {},
      el("span", { class: "number" }, "★"),
      el("div", {}, el("p", { class: "kicker" }, "Your strength"), el("h3", {}, titled(strength.category)))),
    el("p", { class: "claim" }, strength.text));
}

/** @param {ReviewView} view */
function summary(view) {
  return el("div", { class: "summary" },
    view.melody ? el("div", {},
      el("p", { class: "kicker" }, view.melody.title),
      el("p", { class: "score" }, view.melody.headline),
      el("p", { class: "hint" }, `${view.melody.detail}.`)) : el("div", {},
      el("p", { class: "kicker" }, "Score"),
      el("p", { class: "score" }, view.score == null ? "None" : [view.score.toFixed(1), el("small", {}, " / 5")]),
      el("p", { class: "hint" }, "For comparing takes; not a grade.")),
    el("div", {},
      el("p", { class: "kicker" }, "Needs most work"),
      el("ol", {}, view.top3.map((category) => el("li", { class: category }, titled(category))))));
}

/** A language model, or an older release, gave no ratings. @param {Review} review */
function profile(review) {
  const rows = Object.entries(review.areas ?? {}).map(([category, { rating, text }]) => el("div", { class: `line ${category}` },
    el("p", {}, el("b", {}, titled(category)), rating == null ? "Not rated" : `${rating.toFixed(1)} / 5`),
    el("div", { class: "bar" }, el("div", { style: `width: ${20 * (rating ?? 0)}%` })),
    el("p", { class: "hint" }, text)));
  return rows.length > 0 && el("section", { class: "profile" }, el("p", { class: "kicker" }, "Area by area"), el("div", { class: "lines" }, rows));
}

/** @param {Cautions} view */
function cautions(view) {
  const [first, ...others] = view.cautions;
  return el("footer", {},
    view.caveat && el("p", {}, el("b", {}, view.caveat)),
    view.made_by && el("p", {}, view.made_by),
    view.similar_credit && el("p", {}, view.similar_credit),
    el("p", {}, "A semitone is 100 cents; most listeners accept about 25. A drop of 10 dB sounds about half as loud."),
    el("p", {}, el("b", {}, `Look after your voice. ${first} `), others.join(" ")));
}
