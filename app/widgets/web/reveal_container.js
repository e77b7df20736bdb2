// Reveals a part of Streamlit's page. Call it from a script element, while that runs.
import { DOUBLE_CLICK_MS, reveal } from "../../../visualizers/web/reveal.js";

/** For a moment, since the page has put something else under a double tap's second half. */
export function holdTaps() {
  document.body.style.pointerEvents = "none";
  setTimeout(() => { document.body.style.pointerEvents = ""; }, DOUBLE_CLICK_MS);
}

/** The container with that key, or with none the one that holds the script.
 * @param {string} key @param {ScrollLogicalPosition} block @param {number} after_ms @param {string | null} words */
export function revealContainer(key, block, after_ms, words) {
  const own = document.currentScript?.closest(".stVerticalBlock");
  setTimeout(() => {
    // A run that was cut short may leave one that is gone, or holds only this script. It must not take the view from a result.
    const shows = own?.isConnected && own.childElementCount > 1;
    const target = key ? document.querySelector(`.st-key-${key}`) : shows && own;
    if (target instanceof HTMLElement) reveal(target, block, words ?? undefined);
  }, after_ms);
}
