// What is above it may still come or go as the page is drawn, so it is followed for a few seconds,
// or until the user does something.
/** @param {string} key @param {ScrollLogicalPosition} block */
export function bringIntoView(key, block) {
  let [until_ms, was_px] = [performance.now() + 4000, -1];
  for (const name of ["pointerdown", "keydown", "wheel"]) addEventListener(name, () => (until_ms = 0), { once: true, capture: true });
  const follow = () => {
    const target = /** @type {HTMLElement | null} */ (document.querySelector(`.st-key-${key}`));
    if (!target || performance.now() > until_ms) return;
    let top_px = 0;
    for (let each = /** @type {HTMLElement | null} */ (target); each; each = /** @type {HTMLElement | null} */ (each.offsetParent)) top_px += each.offsetTop;
    if (top_px !== was_px) target.scrollIntoView({ block });
    was_px = top_px;
    requestAnimationFrame(follow);
  };
  follow();
}
