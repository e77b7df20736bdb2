// Practice with no hands. The server chooses each turn and judges it; this plays, listens and shows.
import { button, el } from "../../../visualizers/web/dom.js";
import { reveal } from "../../../visualizers/web/reveal.js";
import { measureDelay } from "./delay.js";
import { causeOf, DOUBLE_PRESS_MS, INTERRUPTED, Microphone, noMicrophone, say } from "./microphone.js";
import { mounting } from "./mounting.js";
import { PitchView } from "./pitch_view.js";
import { sendTake } from "./sending.js";
import { mapTiles, notePicture } from "./song_map.js";
import { playTurn } from "./turn.js";
/** @import { Send } from "../../../visualizers/web/types.js" */
/** @import { TrainerData, TrainerTurn, TrainerVerdict } from "./data.js" */

const READ_MS = { brief: 1500, advice: 3000 }; // heuristic: to take a verdict in
const ASK_AGAIN_MS = 3000; // heuristic: a message can be dropped
const LOST = "The connection is lost. Trying again…";

class Trainer {
  /** @type {Microphone | null} */
  microphone = null;
  /** @type {TrainerTurn | null} */
  turn = null;
  /** @type {Send} */
  send = () => {};
  delay = { delay_s: 0, gain: 0 };
  step = new AbortController(); // of whatever is under way
  awaited = "";
  busy = false;
  gone = false;
  remark = "";
  drawn = "";
  view = new PitchView();
  go = button("", () => this.once(() => (this.data.start ? this.start(null) : this.send({ id: crypto.randomUUID(), goes_onward: true }))), { class: "main go" });
  status = el("p", { class: "status", role: "status" });
  title = el("h3");
  how = el("p", { class: "how" });
  cue = el("strong", { class: "cue", role: "status" });
  words = el("p", { class: "words" });
  picture = el("div", { class: "verdict" });
  advice = el("p", { class: "advice", role: "status" });
  skip = button("Skip", () => this.once(() => this.turn && this.ask({ skip: true })));
  sitting = el("section", { class: "sitting", hidden: "" },
    el("div", { class: "row" }, this.title, this.skip, button("Stop", () => this.once(() => this.stop()))),
    this.how, this.cue, this.advice, el("div", { class: "slot" }, this.view.root, this.picture), this.words);
  tally = el("p", { class: "tally" });
  map = el("div", { class: "map" });
  root = el("div", { class: "trainer" }, this.go, this.status, el("div", { class: "live" }, this.sitting), this.tally, this.map);

  /** @param {ParentNode} parent @param {TrainerData} data */
  constructor(parent, data) {
    this.data = data;
    parent.append(this.root);
  }

  /** @param {TrainerData} data @param {Send} send */
  update(data, send) {
    const restarted = data.url !== this.data.url;
    Object.assign(this, { data, send });
    this.draw();
    const { reply } = data;
    if (!this.microphone) return;
    if (restarted) return this.askFirst();
    if (!reply || reply.id !== this.awaited) return;
    if (reply.verdict) this.showVerdict(reply.verdict);
    else if (reply.turn) this.play(reply.turn);
    else this.stop(reply.ended || this.left(null));
  }

  draw() {
    const { start, onward, status, tally, lines } = this.data;
    const refusal = noMicrophone() && `${noMicrophone()}.`;
    say(this.go, start || onward);
    Object.assign(this.go, { hidden: this.busy || !(start || onward), disabled: !!(start && refusal) });
    say(this.status, this.busy ? "" : refusal || (start && this.remark) || `${this.remark} ${status}`.trim());
    this.sitting.hidden = !this.busy;
    say(this.tally, tally);
    const drawn = JSON.stringify(lines);
    if (drawn !== this.drawn) this.map.replaceChildren(...mapTiles(lines, (line) => this.once(() => this.start(line))));
    this.drawn = drawn;
  }

  /** A press puts another button under the thumb, which a double tap must not reach. @param {() => void} act */
  once(act) {
    this.root.style.pointerEvents = "none";
    setTimeout(() => { this.root.style.pointerEvents = ""; }, DOUBLE_PRESS_MS);
    act();
  }

  /** Ends what was under way. @param {string} awaited The id of the reply that it then waits for. */
  begin(awaited = "") {
    this.step.abort();
    Object.assign(this, { step: new AbortController(), awaited });
    return this.step.signal;
  }

  /** @param {number | null} line */
  async start(line) {
    if (this.microphone && this.turn) return this.ask({ line });
    if (this.busy || noMicrophone()) return;
    const signal = this.begin();
    Object.assign(this, { busy: true, remark: "" });
    for (const each of [this.title, this.words, this.advice, this.picture]) each.replaceChildren();
    say(this.how, "Two short chirps come first.");
    this.showCue("Quiet…");
    this.draw();
    reveal(this.sitting, "start", "");
    try {
      const microphone = await Microphone.open((interrupted) => this.stop(interrupted ? `${INTERRUPTED}.` : ""));
      if (signal.aborted) return microphone.close();
      this.microphone = microphone;
      this.delay = await measureDelay(microphone);
      if (!signal.aborted) this.askFirst(line);
    } catch (error) {
      if (!signal.aborted) this.stop(`${causeOf(error)}.`);
    }
  }

  /** @param {number | null} line */
  askFirst(line = null) {
    this.ask({ is_first: true, line, has_speaker: this.delay.gain > 0 });
  }

  /** @param {object} wish */
  ask(wish = {}) {
    const id = crypto.randomUUID();
    if (Object.keys(wish).length) this.showCue("…"); // she has chosen to leave it
    const again = setInterval(() => this.send({ id, ...wish }), ASK_AGAIN_MS);
    this.begin(id).addEventListener("abort", () => clearInterval(again));
    this.send({ id, ...wish });
  }

  /** @param {string} text */
  showCue(text, kind = "") {
    say(this.cue, text);
    this.cue.dataset.kind = kind;
  }

  /** @param {TrainerTurn} turn */
  async play(turn) {
    const { microphone } = this;
    const signal = this.begin();
    if (!microphone) return;
    // What to change stays in view while she tries again.
    if (turn.title !== this.turn?.title || this.cue.dataset.kind === "right") say(this.advice, this.left(turn));
    this.turn = turn;
    this.showCue("…");
    say(this.title, turn.title);
    say(this.how, turn.how);
    this.words.replaceChildren(turn.words || notePicture(turn.notes));
    this.picture.replaceChildren();
    try {
      const file = await playTurn(microphone, this.delay, turn, this.view, (cue) => this.showCue(cue, cue), signal);
      if (signal.aborted) return;
      if (file) this.hand(file);
      else this.ask({ skip: true });
    } catch (error) {
      if (!signal.aborted) this.stop(`${causeOf(error)}.`);
    }
  }

  /** Of what the coach has given up on. @param {TrainerTurn | null} next */
  left(next) {
    const failed = this.cue.dataset.kind === "wrong" && this.turn;
    return failed && failed.title !== next?.title ? `${failed.title} can wait for another day.` : "";
  }

  /** @param {Blob} file */
  hand(file) {
    const id = crypto.randomUUID();
    const signal = this.begin(id);
    this.showCue("…");
    sendTake(id, () => file, {
      address: () => this.data,
      wanted: () => !signal.aborted,
      wait: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
      announce: (event) => signal.aborted || this.send(event),
      progress: (share) => share === null && !signal.aborted && say(this.advice, LOST),
    });
  }

  /** @param {TrainerVerdict} verdict */
  showVerdict({ is_try, is_right, notes, advice }) {
    const waiting = setTimeout(() => this.ask(), advice ? READ_MS.advice : READ_MS.brief);
    this.begin().addEventListener("abort", () => clearTimeout(waiting));
    if (is_right === null) this.showCue(is_try ? "Heard" : "Once more");
    else this.showCue(is_right ? "✓ Right" : "Not yet", is_right ? "right" : "wrong");
    say(this.advice, advice);
    this.view.close();
    this.picture.replaceChildren(notePicture(this.turn?.notes ?? [], notes));
  }

  stop(remark = "") {
    this.begin();
    this.microphone?.close();
    Object.assign(this, { microphone: null, turn: null, busy: false, remark });
    this.view.close();
    this.draw();
    if (!this.gone) reveal(this.status, "nearest", "");
  }

  destroy() {
    this.gone = true;
    this.stop();
  }
}

export default mounting((parent, /** @type {TrainerData} */ data) => new Trainer(parent, data), (data) => data.subject);
