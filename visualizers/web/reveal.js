// What a person pressed is what they see next: the one way to show a result, and to say it aloud.
import { el } from "./dom.js";

const REVEAL_EVENT = "vocal-coach-reveal"; // the latest result is the only one that is followed
const FOLLOW_MS = 15_000; // heuristic: a slow machine has drawn the rest of the page by then
export const DOUBLE_CLICK_MS = 500; // the usual limit; its second press is no new act
const SPEAK_AFTER_MS = 200; // heuristic: a live region is heard only once it has been noticed
const MAX_SPOKEN_CHARS = 400; // heuristic: a refusal with its cause, and never a whole section
const MARGIN = "1rem";

/** How far it is from the top of all that scrolls, and how far that has been scrolled. @param {Element} target */
function placeOf(target) {
  let [scrolled_px, room_px] = [0, 0];
  for (let /** @type {Node | null} */ each = target.parentNode; each; each = each instanceof ShadowRoot ? each.host : each.parentNode) {
    if (!(each instanceof Element)) continue;
    scrolled_px += each.scrollTop;
    room_px += each.scrollHeight - each.clientHeight;
  }
  const { top, height } = target.getBoundingClientRect();
  return { layout: [top + scrolled_px, height, room_px].map(Math.round).join(), scrolled_px };
}

/** For screen readers alone. The root is closed, so that the page holds the words once.
 * @param {Element} target @param {() => string} words */
function announce(target, words) {
  const region = el("p", { "aria-live": "polite" });
  const host = el("div", { style: "position: fixed; top: 0; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)" });
  host.attachShadow({ mode: "closed" }).append(region);
  // An open dialog silences all that is outside it.
  (document.querySelector("[aria-modal=true]") ?? document.body).append(host);
  setTimeout(() => { region.textContent = target.isConnected ? words().slice(0, MAX_SPOKEN_CHARS) : ""; }, SPEAK_AFTER_MS);
  setTimeout(() => host.remove(), FOLLOW_MS);
}

/** Scrolls to it, and announces `words`, or else its text, unless they are empty. What is round it may still come or go as
 * the page is drawn, so it is followed until the person does something.
 * @param {HTMLElement} target @param {ScrollLogicalPosition} block @param {string} [words] */
export function reveal(target, block = "nearest", words = undefined) {
  window.dispatchEvent(new CustomEvent(REVEAL_EVENT));
  const following = new AbortController();
  const stop = () => following.abort();
  const listen = (/** @type {string} */ name) => addEventListener(name, stop, { capture: true, signal: following.signal });
  for (const name of [REVEAL_EVENT, "keydown", "wheel"]) listen(name);
  setTimeout(() => listen("pointerdown"), DOUBLE_CLICK_MS);
  setTimeout(stop, FOLLOW_MS);
  target.style.scrollMargin = MARGIN;
  let was = { layout: "", scrolled_px: 0 };
  const follow = () => {
    if (following.signal.aborted || !target.isConnected) return;
    const now = placeOf(target);
    if (now.layout !== was.layout) {
      target.scrollIntoView({ block: target.offsetHeight > innerHeight ? "start" : block });
      was = placeOf(target);
    } else if (now.scrolled_px !== was.scrolled_px) return stop(); // as a screen reader scrolls, with no event
    requestAnimationFrame(follow);
  };
  follow();
  // biome-ignore lint/performance/useDomNodeTextContent: only what is shown may be spoken
  if (words !== "") announce(target, () => words ?? target.innerText);
}
