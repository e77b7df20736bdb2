// The arrow keys, and a clicker's Page Up and Page Down, press Back and Next.
if (!document.body.dataset.steps) {
  document.body.dataset.steps = "on";
  // On the way down, since a list that was just used would keep the keys to itself.
  addEventListener("keydown", (event) => {
    const way = { ArrowRight: "on", PageDown: "on", ArrowLeft: "back", PageUp: "back" }[event.key];
    const field = /** @type {HTMLElement} */ (event.composedPath()[0]);
    const typing = field.matches("textarea, input:is([type=text], [type=password], :not([type])):not([aria-expanded=false])");
    const step = /** @type {HTMLElement | null} */ (document.querySelector(`.st-key-step_${way} button`));
    if (!step || typing || event.altKey || event.ctrlKey || event.metaKey || event.repeat) return;
    event.preventDefault();
    event.stopPropagation();
    step.click();
  }, true);
}
