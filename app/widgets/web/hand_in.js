// A student's page: the assignment, a way to hand it in, and their own reviews. The link's secret
// stands after "#".
import { button, el } from "../../../visualizers/web/dom.js";
import { Drafts } from "./hand_in_drafts.js";
import { Line, Refusal, worded } from "./hand_in_line.js";
import { StudentRecorder } from "./hand_in_recorder.js";
import { DOUBLE_PRESS_MS, say } from "./microphone.js";
/** @import { HandInSong, HandInStatus, Receipt } from "./data.js" */

const REFRESH_MS = 15_000; // heuristic
const CLOSED = "Your teacher has closed this link, so you cannot hand in here.";
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const line = new Line(location.hash.replace(/[^\w-]/g, ""));

/** The link that a phone was given at this code, if its owner asked us to remember it.
 * @param {string} [link] */
function remembered(link) {
  const key = `vocal-coach-link ${line.secret}`;
  try {
    if (link) localStorage.setItem(key, link);
    return localStorage.getItem(key);
  } catch { return null; }
}

/** @param {HandInStatus} status */
function privacy({ is_own_link }) {
  return el("section", { class: "small" }, el("h2", {}, "What is kept, and who hears it"),
    el("p", {}, "Your name is kept on your teacher's computer. When you press Hand in, so are your recording and the time. They stay there until your teacher deletes them, and you can ask for that. If you choose a video, only its sound is kept once it has been measured."),
    el("p", {}, "Your teacher hears it, and may play it in a lesson. A program on that computer measures it, and sends it to no company. No other student can open it from their link."),
    el("p", {}, `Anyone who has ${is_own_link ? "this link" : "the address of your page"} can open your review and hear you, so keep it to yourself. A recording that you have not handed in stays in this browser until you delete it.`));
}

/** @param {HandInStatus} status */
function askName(status) {
  const [known, problem] = [remembered(), el("p", { role: "status" })];
  const name = el("input", { required: "", maxlength: 60, autocomplete: "off", autocapitalize: "words" });
  const isMine = el("input", { type: "checkbox" });
  const start = el("button", { class: known ? "" : "main" }, "Start");
  const form = el("form", {}, el("label", {}, "Your first and last name", name), el("label", { class: "row" }, isMine, "This phone is mine: remember my page"), start, problem);
  form.onsubmit = async (event) => {
    event.preventDefault();
    start.disabled = true;
    try {
      const { link } = await (await line.ask("name", { method: "POST", body: name.value })).json();
      if (isMine.checked) remembered(link);
      location.replace(`#${link}`);
    } catch (error) {
      say(problem, worded(error), true);
      start.disabled = false;
    }
  };
  return [known && el("p", {}, button("Open my page", () => location.replace(`#${known}`), { class: "main" })), status.is_open ? form : el("p", { class: "urgent" }, CLOSED)];
}

/** @param {Receipt} receipt @param {number} index @param {Receipt[]} every */
function receiptCard({ take, arrived_s, state, is_typed }, index, every) {
  const isReplaced = every.slice(index + 1).some((each) => each.state !== "failed");
  const when = arrived_s ? ` on ${new Date(1000 * arrived_s).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}` : "";
  const field = (/** @type {string} */ name, /** @type {string} */ value) => el("input", { type: "hidden", name, value });
  return el("div", { class: "card" }, el("h3", {}, `✓ Take ${index + 1}: handed in${when}`),
    is_typed && el("p", { class: "small" }, "It was sent with the class's code, under your name. If that was not you, tell your teacher."),
    state === "failed" && el("p", { class: "urgent" }, "Your teacher has it, but it could not be measured.", !isReplaced && " It may be too short, too quiet, or not singing. Please hand in another."),
    state === "handed in" && el("p", {}, isReplaced ? "Your teacher has this one too." : "Your teacher's review will appear here."),
    state === "released" && el("form", { method: "post", action: "review", class: "row" }, field("link", line.secret), field("take", take),
      el("button", { class: "main" }, "Open my review"), el("button", { name: "save", value: "1" }, "Save it")));
}

function example() {
  const problem = el("p", { role: "status" });
  const hear = button("Hear how it goes", async () => {
    hear.disabled = true;
    try {
      const audio = el("audio", { controls: "", src: await line.sound("example") });
      hear.replaceWith(audio);
      say(problem, "");
      audio.play().catch(() => {}); // a phone may want a press of its own
    } catch (error) {
      say(problem, worded(error), true);
      hear.disabled = false;
    }
  });
  return [hear, problem];
}

/** Fills `root` once the song is ready. @param {HTMLElement} root @param {StudentRecorder} recorder */
async function showSong(root, recorder) {
  root.replaceChildren(el("p", { role: "status" }, "Fetching the song…"));
  try {
    /** @type {HandInSong} */
    const { words, has_example, music } = await (await line.ask("song")).json();
    root.replaceChildren(has_example || words ? el("section", {}, el("h2", {}, "The song"), has_example && example(), words && el("p", { class: "lyrics", tabindex: 0 }, words)) : "");
    recorder.offerMusic(music);
  } catch (error) {
    root.replaceChildren(el("p", { class: "urgent" }, `The song could not be fetched. ${worded(error)}`), button("Try again", () => showSong(root, recorder)));
    recorder.offerMusic("");
  }
}

/** @param {HandInStatus} first */
function ownPage(first) {
  let [status, drawn] = [first, ""];
  const [news, closed, receipts, song] = [el("p", { role: "status", class: "news" }), el("p", { class: "urgent" }), el("div"), el("div")];
  const drafts = new Drafts(line, first, async () => {
    say(news, "Handed in. Your teacher has your take.");
    await refresh();
    news.scrollIntoView({ block: "center" });
  });
  const offer = (/** @type {HTMLElement | null} */ card) => {
    say(news, "");
    if (!card) return;
    // It comes to lie under the finger that pressed Stop.
    card.inert = true;
    setTimeout(() => { card.inert = false; }, DOUBLE_PRESS_MS);
    card.scrollIntoView({ block: "center" });
  };
  const recorder = new StudentRecorder(line, first, (take, pieces) => offer(drafts.addRecording(take, pieces)));
  const chooser = el("input", { type: "file", accept: "audio/*,video/*,.m4a,.opus,.ogg,.flac,.amr", onchange() {
    for (const file of chooser.files ?? []) offer(drafts.addFile(file));
    chooser.value = "";
  } });
  const singing = el("section", {}, el("h2", {}, "Sing it"), recorder.root, el("label", {}, `Or choose a recording, of up to ${first.max_mb} MB`, chooser));

  function draw() {
    singing.hidden = !status.is_open && !recorder.microphone;
    say(closed, status.is_open ? "" : CLOSED, true);
    if (drawn === JSON.stringify(status.takes)) return;
    drawn = JSON.stringify(status.takes);
    const more = status.is_open && `You can hand in up to ${status.max_takes} takes. A new one does not erase the others.`;
    const keep = !status.is_own_link && "Bookmark this page: it is the way back to your review.";
    receipts.replaceChildren(status.takes.length ? el("section", {}, el("h2", {}, "Your takes"), status.takes.map(receiptCard).reverse(), el("p", { class: "small" }, [keep, more].filter(Boolean).join(" "))) : "");
  }

  async function refresh() {
    try {
      status = await (await line.ask("status")).json();
      draw();
    } catch (error) {
      if (error instanceof Refusal) say(closed, error.message, true);
    }
  }

  draw();
  showSong(song, recorder);
  drafts.recover().catch(() => {}); // without storage there is nothing to recover
  setInterval(() => document.hidden || refresh(), REFRESH_MS);
  document.onvisibilitychange = () => document.hidden || refresh();
  return [el("p", {}, "For ", el("b", {}, first.name)), news, receipts, closed, song, singing, drafts.root];
}

async function open() {
  try {
    /** @type {HandInStatus} */
    const status = await (await line.ask("status")).json();
    /** @type {HTMLElement} */ (document.querySelector("h1")).textContent = document.title = status.title;
    main.replaceChildren(el("div", {}, status.name ? ownPage(status) : askName(status), privacy(status)));
  } catch (error) {
    main.replaceChildren(el("p", { class: "urgent", role: "alert" }, worded(error)), error instanceof Refusal ? "" : button("Try again", open));
  }
}

addEventListener("hashchange", () => location.reload());
open();
