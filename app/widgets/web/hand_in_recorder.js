// A student's Record button. It plays the assignment's music, and keeps the take in step with it.
import { clock, el } from "../../../visualizers/web/dom.js";
import { startMusic } from "./along.js";
import { worded } from "./hand_in_line.js";
import { keeping } from "./keeping.js";
import { causeOf, INTERRUPTED, Microphone, noMicrophone, say, steadyButton } from "./microphone.js";
import { LOUD_DB, METER_FLOOR_DB, QUIET_DB, Recording } from "./recording.js";
/** @import { HandInStatus } from "./data.js" */
/** @import { Line } from "./hand_in_line.js" */
/** @import { KeptTake } from "./types.js" */

export class StudentRecorder {
  /** @type {Microphone | null} */
  microphone = null;
  /** @type {{take: KeptTake, recording: Recording} | null} */
  current = null;
  music = { id: "", url: "" };
  withMusic = el("input", { type: "checkbox", checked: "", onchange: () => this.show() });
  choice = el("label", { class: "row", hidden: "" }, this.withMusic, "Play the music while I sing");
  button = steadyButton("Record", () => (this.microphone ? this.stop() : this.start()), { class: "main" });
  meter = el("meter", { min: METER_FLOOR_DB, max: 0, value: METER_FLOOR_DB, high: LOUD_DB, optimum: -18, "aria-label": "How loud you are" });
  time = el("span", {}, clock(0));
  state = el("p", { role: "status" });
  root = el("div", {}, this.choice, el("div", { class: "row" }, this.button, this.meter, this.time), this.state);

  /** @param {Line} line @param {HandInStatus} status @param {(take: KeptTake, pieces: Int16Array<ArrayBuffer>[]) => void} onTake */
  constructor(line, status, onTake) {
    this.line = line;
    this.status = status;
    this.onTake = onTake;
    this.button.disabled = true;
  }

  /** It records once it knows whether there is music. @param {string} id */
  offerMusic(id) {
    this.music.id = id;
    this.choice.hidden = !id;
    if (this.microphone) return;
    this.button.disabled = !!noMicrophone();
    this.show(noMicrophone() && `${noMicrophone()}, or choose a file.`);
  }

  get music_id() {
    return this.withMusic.checked ? this.music.id : "";
  }

  show(problem = "") {
    const ready = this.music_id ? "After two short chirps the music starts. Wear headphones if you can." : "Find a quiet place, and hold the phone a hand's length away.";
    say(this.state, problem || ready, !!problem);
    say(this.button, this.microphone ? "Stop" : "Record");
  }

  async start() {
    const [{ music_id }, { place }] = [this, this.status];
    let [microphone, explain] = [/** @type {Microphone | null} */ (null), (/** @type {unknown} */ error) => `${causeOf(error)}, or choose a file.`];
    this.button.disabled = this.withMusic.disabled = true;
    say(this.state, "Waiting for the microphone…");
    try {
      microphone = this.microphone = await Microphone.open((interrupted) => this.stop(interrupted));
      if (music_id && !this.music.url) {
        say(this.state, "Fetching the music…");
        const usual = explain;
        explain = (error) => `The music could not be fetched. ${worded(error)}`;
        this.music.url = await this.line.sound("music");
        explain = usual;
      }
      this.button.disabled = false;
      say(this.button, "Stop");
      if (music_id) say(this.state, "Quiet for a moment…");
      const playing = music_id ? await startMusic(microphone, { url: this.music.url, notes: [], loop_s: null, end_s: 0 }) : null;
      if (!microphone.closed) this.record(microphone, { id: crypto.randomUUID(), place, music_id, rate_hz: microphone.rate_hz, loop_s: null }, playing?.zero_s);
    } catch (error) {
      if (microphone?.closed) return;
      this.stop();
      this.show(explain(error));
    }
  }

  /** @param {Microphone} microphone @param {KeptTake} take @param {number} [zero_s] when the music's start is heard */
  record(microphone, take, zero_s) {
    const { rate_hz } = microphone;
    const recording = new Recording({ rate_hz, due_s: Infinity, max_s: this.status.max_s }, (piece, index) => keeping.add(take, piece, index).catch(() => {}));
    this.current = { take, recording };
    microphone.hear = ({ samples, first, midi }) => {
      zero_s ??= first / rate_hz;
      recording.add(samples.subarray(Math.max(Math.round(zero_s * rate_hz) - first, 0)), midi !== null);
      this.meter.value = recording.level_db;
      say(this.time, clock(recording.elapsed_s));
      // With music, silence may be its introduction.
      const warning = take.music_id && recording.level_db < QUIET_DB ? "" : recording.warning;
      say(this.state, warning || "Recording. Press Stop when you have finished.", !!warning);
      if (recording.over) this.stop();
    };
  }

  stop(interrupted = false) {
    const { current } = this;
    this.microphone?.close();
    this.microphone = this.current = null;
    this.meter.value = METER_FLOOR_DB;
    this.button.disabled = this.withMusic.disabled = false;
    say(this.time, clock(0));
    this.show(interrupted ? `${INTERRUPTED}. What you had sung is below.` : "");
    if (!current?.recording.count) return;
    current.recording.flush();
    this.onTake(current.take, current.recording.pieces);
  }
}
