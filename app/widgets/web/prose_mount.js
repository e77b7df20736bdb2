import { el } from "../../../visualizers/web/dom.js";
import { prose } from "../../../visualizers/web/prose.js";
/** @import { ProseData } from "./data.js" */
/** @import { Component } from "./types.js" */

// Streamlit calls this on every rerun, which must not close a term that is being read.
/** @param {Component<ProseData>} component */
export default function ({ data: { text, tuning_cents }, parentElement }) {
  const shown = parentElement.querySelector("[data-text]");
  if (shown?.getAttribute("data-text") === text) return;
  shown?.remove();
  parentElement.append(el("div", { class: "prose", "data-text": text, "data-tuning": tuning_cents }, prose(text)));
}
