// Starts a report: it takes the plain page's place, and plays that page's sounds.
import { unpack } from "./dom.js";
import { mountReview } from "./review.js";
/** @import { ReportView } from "./data.js" */

/** @type {ReportView} */
const view = JSON.parse(document.getElementById("view")?.textContent ?? "");
const [main, plain] = ["review", "plain"].map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));
const sounds = [...plain.querySelectorAll("audio")].map((audio) => {
  const url = URL.createObjectURL(new Blob([unpack(audio.src.split(",")[1])], { type: "audio/mpeg" }));
  return { url: () => url, offset_s: view.tracks.start_s };
});
const demonstration = view.demonstrated && sounds.pop();
const [source, other] = sounds;
mountReview(main, view, { ...source, demonstration, other: other && { ...other, has_music: !!view.other_has_music } }, null);
plain.remove();
