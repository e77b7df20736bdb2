// The take as a whole: its score, or its result against a melody, and a bar for each area.
import { el, titled } from "./dom.js";
import { prose } from "./prose.js";
/** @import { Area, ReviewView } from "./data.js" */

/** @type {Record<string, string>} */
const AREA_MEANINGS = {
	PITCH: "Hitting the right notes.",
	RHYTHM: "Keeping time, and joining notes up.",
	DICTION: "How clear your words are.",
	BREATH: "Taking breath, and making it last.",
	PHONATION: "The sound of your voice.",
	TECHNIQUE: "How you reach and hold notes.",
	EXPRESSION: "Using loud and soft.",
};

/** The seven categories in a singer's words. @param {string | null} category */
export function areaName(category) {
	return (
		{ DICTION: "Words", PHONATION: "Tone" }[category ?? ""] ?? titled(category)
	);
}

/** @param {ReviewView} view */
function summary(view) {
	return el(
		"div",
		{ class: "summary" },
		view.melody
			? [
					el("p", { class: "kicker" }, view.melody.title),
					el("p", { class: "score" }, view.melody.headline),
					el("p", { class: "hint" }, `${view.melody.detail}.`),
				]
			: [
					el("p", { class: "kicker" }, "Score"),
					el(
						"p",
						{ class: "score" },
						view.score == null
							? "None"
							: [view.score.toFixed(1), el("small", {}, " / 5")],
					),
					el(
						"p",
						{ class: "hint" },
						"For comparing your own recordings; not a grade. Pitch counts most, so it is not the average of the bars.",
					),
				],
	);
}

/** @param {string} category @param {Area} area */
function areaRow(category, { rating, text }) {
	return el(
		"details",
		{ class: `area ${category}` },
		el(
			"summary",
			{},
			el("b", {}, areaName(category)),
			rating == null
				? el("span", { class: "hint" }, "Not judged")
				: [
						el(
							"span",
							{ class: "bar" },
							el("span", { style: `width: ${20 * rating}%` }),
						),
						el("span", {}, rating.toFixed(1)),
					],
		),
		el("p", {}, el("i", {}, AREA_MEANINGS[category]), " ", prose(text)),
	);
}

/** A language model, or an older release, gave no ratings but only an order. @param {ReviewView} view */
export function profile(view) {
	const rows = Object.entries(view.areas).map(([category, area]) =>
		areaRow(category, area),
	);
	return el(
		"section",
		{ class: "profile" },
		summary(view),
		rows.length > 0
			? el(
					"div",
					{},
					el("p", { class: "kicker" }, "Area by area, out of 5"),
					rows,
				)
			: !!view.top3?.length &&
					el(
						"div",
						{},
						el("p", { class: "kicker" }, "Needs most work"),
						el(
							"ol",
							{},
							view.top3.map((category) => el("li", {}, areaName(category))),
						),
					),
	);
}
