// Starts a report: it takes the plain page's place, and plays that page's sounds.
import { unpack } from "./dom.js";
import { mountReview } from "./review.js";
/** @import { ReportView } from "./data.js" */

/** @type {ReportView} */
const view = JSON.parse(document.getElementById("view")?.textContent ?? "");
const [main, plain] = ["review", "plain"].map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));
const [source, other] = [...plain.querySelectorAll("audio")].map((audio) => {
  const url = URL.createObjectURL(new Blob([unpack(audio.src.split(",")[1])], { type: "audio/mpeg" }));
  return { url: () => url, offset_s: view.tracks.start_s };
});
mountReview(main, view, { ...source, other: other && { ...other, has_music: !!view.other_has_music } }, null);
plain.remove();
