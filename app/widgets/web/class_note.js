// The box for a teacher's note, and the download that waits for it to be saved.
import { button, el } from "../../../visualizers/web/dom.js";
import { NOTE_RETRY_MS, NoteKeeper } from "./class_drafts.js";
import { mounting } from "./mounting.js";
/** @import { NoteData } from "./data.js" */

const NOTE_PREVIEW_MS = 600; // heuristic: a pause in typing

/** @param {string} url @param {string} name @returns {Promise<string>} why it failed, if it did */
async function downloadPage(url, name) {
  try {
    const answer = await fetch(url);
    if (answer.status === 409) return await answer.text();
    if (!answer.ok) throw new Error(answer.statusText);
    const href = URL.createObjectURL(await answer.blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return "";
  } catch {
    return "Vocal Coach cannot be reached, so the page was not made.";
  }
}

/** @param {ParentNode} parent @param {NoteData} first @param {() => void} redraw runs the app's page again */
function mountNote(parent, first, redraw) {
  let [data, preview, isOpen] = [first, 0, true];
  const status = el("span", { role: "status" }, "It is saved as you type.");
  const box = el("textarea", { rows: 4, maxlength: data.max_chars, oninput: () => keeper.type(box.value) });
  const keeper = new NoteKeeper(data.take, data.note, {
    url: () => data.url,
    show(text) { box.value = text; },
    tell(state, isSaved) {
      status.textContent = state;
      status.className = isSaved ? "" : "problem";
      clearTimeout(preview);
      if (isSaved && isOpen) preview = setTimeout(redraw, NOTE_PREVIEW_MS);
    },
  });
  const download = button("Download this page", async () => {
    download.disabled = true; // also against a double click
    const cause = (await keeper.save()) ? await downloadPage(data.url, data.page_name) : null;
    if (cause != null) Object.assign(status, { textContent: cause || "Downloaded.", className: cause && "problem" });
    download.disabled = false;
  }, { class: "all" });
  box.value = keeper.draft?.text ?? data.note;
  const retry = setInterval(() => keeper.save(), NOTE_RETRY_MS);
  keeper.save();
  const root = el("div", { class: "class note" }, el("label", {}, "Your note", box), el("div", {}, download, status));
  parent.append(root);
  return {
    /** @param {NoteData} next */
    update(next) {
      // Once she has typed here, the box may be ahead of a run of the page that began earlier.
      if (!keeper.hasTyped && !keeper.draft) box.value = keeper.saved = next.note;
      data = next;
    },
    destroy() {
      isOpen = false;
      clearInterval(retry);
      clearTimeout(preview);
      root.remove();
    },
  };
}

export default mounting((parent, /** @type {NoteData} */ data, send) => mountNote(parent, data, () => send({})), (data) => data.take);
