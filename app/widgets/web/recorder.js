// The Record button, with its meter, its clock and the pitch line.
import { clock, el } from "../../../visualizers/web/dom.js";
import { Along, startMusic } from "./along.js";
import { keeping } from "./keeping.js";
import { causeOf, INTERRUPTED, Microphone, noMicrophone, say, steadyButton } from "./microphone.js";
import { mounting } from "./mounting.js";
import { Outbox } from "./outbox.js";
import { PitchView } from "./pitch_view.js";
import { LOUD_DB, METER_FLOOR_DB, QUIET_DB, Recording } from "./recording.js";
/** @import { Send } from "../../../visualizers/web/types.js" */
/** @import { RecorderData } from "./data.js" */
/** @import { KeptTake, Playing } from "./types.js" */

const READY = "Sing for 10 seconds or more, a hand's length from the microphone.";
const READY_WITH_MUSIC = "Press Record. After two short chirps the music starts. Headphones give the best review.";
// A take is reviewed with what was played, so these stay as they are while one is made.
const MUSIC_SETTINGS = ".st-key-known_song, .st-key-add_song, .st-key-song_settings, .st-key-music_panel, .st-key-song_panel";

class Recorder {
  /** @type {Microphone | null} */
  microphone = null;
  /** @type {{take: KeptTake, recording: Recording, unlock: () => void, stored: boolean} | null} */
  current = null;
  starting = false;
  idle = true;
  view = new PitchView();
  button = steadyButton("Record", () => (this.microphone ? this.stop() : this.start()), { class: "record" });
  meter = el("meter", { min: METER_FLOOR_DB, max: 0, value: METER_FLOOR_DB, high: LOUD_DB, optimum: -18, "aria-label": "Input level" });
  status = el("p", { role: "status" });
  remark = el("small");

  /** @param {ParentNode} parent @param {RecorderData} data */
  constructor(parent, data) {
    this.data = data;
    this.time = el("span", { class: "elapsed" }, clock(data.timed_s));
    this.outbox = new Outbox(data, (text, urgent) => this.show(text, urgent));
    parent.append(el("div", { class: data.timed_s ? "recorder large" : "recorder" },
      el("div", { class: "row" }, this.button, el("div", { class: "row gauges" }, this.meter, this.time)),
      this.view.root, this.status, this.remark, this.outbox.root));
    // Without storage there is nothing to recover.
    if (!noMicrophone()) this.outbox.recover(() => !this.starting && !this.microphone && !this.outbox.sending).catch(() => {});
    else this.show(`${noMicrophone()}, or upload a file instead.`, true);
  }

  /** @param {RecorderData} data @param {Send} send */
  update(data, send) {
    this.data = data;
    this.outbox.announce = send;
    this.outbox.update(data);
    if (this.idle) this.show();
  }

  show(text = "", urgent = false) {
    const on = !!this.microphone;
    this.idle = !text;
    say(this.status, text || (this.data.music?.url ? READY_WITH_MUSIC : READY), urgent);
    say(this.button, this.current ? "Stop and review" : on ? "Stop" : "Record");
    this.button.disabled = this.starting || !!this.outbox.sending || !!noMicrophone();
    this.button.classList.toggle("on", on);
    document.body.classList.toggle(`recording-${this.data.key}`, on);
    for (const each of document.querySelectorAll(MUSIC_SETTINGS)) each.toggleAttribute("inert", on);
  }

  async start() {
    const { music, music_id, music_semitones: semitones, music_has_singer: has_singer } = this.data;
    this.starting = true;
    this.outbox.finish();
    this.outbox.offerSaving(null);
    say(this.remark, "");
    this.show("Waiting for the microphone…");
    let microphone = null;
    try {
      microphone = await Microphone.open((interrupted) => this.stop(interrupted));
      if (this.outbox.closed) return microphone.close();
      Object.assign(this, { microphone, starting: false });
      this.show("Quiet for a moment: timing the sound from speaker to microphone…");
      const take = { id: crypto.randomUUID(), place: this.outbox.place, music_id, rate_hz: microphone.rate_hz, loop_s: music?.loop_s ?? null };
      const playing = music && (await startMusic(microphone, music));
      if (microphone.closed) return;
      say(this.remark, playing?.remark ?? "");
      this.record(microphone, { ...take, music: playing?.file && { file: playing.file, semitones, has_singer } }, music && new Along(music), playing);
    } catch (error) {
      if (microphone?.closed) return;
      this.starting = false;
      this.stop();
      this.show(`${causeOf(error)}, or upload a file instead.`, true);
    }
  }

  /** @param {Microphone} microphone @param {KeptTake} take @param {Along | null} along @param {Playing | null} playing */
  record(microphone, take, along, playing) {
    let zero_s = playing?.zero_s;
    const { rate_hz } = microphone;
    const limits = { rate_hz, loop_s: take.loop_s, max_s: this.data.max_s, due_s: along?.end_s ?? (this.data.timed_s || Infinity) };
    const locked = keeping.lock(take, true).catch(() => null);
    const keep = (/** @type {Int16Array} */ piece, /** @type {number} */ index) => keeping.add(take, piece, index).catch(() => { current.stored = false; });
    let noted = "";
    const recording = new Recording(limits, (piece, index) => {
      // What is known about a take is stored with its first piece, and must outlast a reload too.
      take.round = recording.round;
      const known = `${take.round} ${take.interrupted}`;
      if (index && known !== noted) keep(recording.pieces[0], 0);
      noted = known;
      keep(piece, index);
    });
    const current = { take, recording, stored: true, unlock: () => void locked.then((unlock) => unlock?.()) };
    this.current = current;
    this.show("Recording.");
    this.view.open(along);
    microphone.hear = (heard) => {
      const { samples, first, sung_s } = heard;
      const midi = playing ? playing.voice(heard) : heard.midi;
      zero_s ??= first / rate_hz;
      recording.add(samples.subarray(Math.max(Math.round(zero_s * rate_hz) - first, 0)), midi !== null);
      this.view.add(sung_s - zero_s, midi, samples.length / rate_hz);
      if (recording.over) this.stop();
      else this.showProgress(recording, microphone, along);
    };
  }

  /** @param {Recording} recording @param {Microphone} microphone @param {Along | null} along */
  showProgress({ elapsed_s, due_s, level_db, warning }, { processed }, along) {
    this.meter.value = level_db;
    say(this.time, clock(this.data.timed_s ? Math.max(due_s - elapsed_s + 0.99, 0) : elapsed_s));
    // With music, silence may be its introduction.
    if (warning && !(along && level_db < QUIET_DB)) say(this.status, warning, true);
    else if (elapsed_s > due_s) say(this.status, "Take your time. It stops when you have finished.");
    else if (processed) say(this.status, "Recording. This device keeps its voice processing on, which can flatten loud and soft.");
    else if (along?.loop_s) say(this.status, "Recording, round and round. The last time that you sing it through is reviewed.");
    else if (along?.notes.length) say(this.status, "Recording. The line is your voice. A note turns green when you hit it, or its higher or lower twin (an octave away).");
    else if (due_s < Infinity) say(this.status, "Recording. The line is your voice.");
    else say(this.status, `Recording. The line is your voice. It stops by itself at ${clock(this.data.max_s)}.`);
  }

  stop(interrupted = false) {
    const { current } = this;
    this.microphone?.close();
    this.microphone = this.current = null;
    this.meter.value = METER_FLOOR_DB;
    this.view.close();
    this.show();
    const kept = current?.recording.count ? `The take ends there, at ${clock(current.recording.elapsed_s)}, and is not lost.` : "Nothing was recorded yet.";
    if (interrupted) say(this.remark, `${INTERRUPTED}. ${kept}`, true);
    if (!current?.recording.count) return current?.unlock();
    current.take.interrupted = interrupted;
    current.recording.flush();
    this.outbox.send(current.take, current.recording.pieces, current.unlock, current.stored);
  }

  // A take that is under way stays in the browser, and is sent when this recorder is next shown.
  destroy() {
    this.stop();
    this.outbox.close();
  }
}

export default mounting((parent, /** @type {RecorderData} */ data) => new Recorder(parent, data));
