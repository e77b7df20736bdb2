
// Records uncompressed sound at the microphone's own rate, with the browser's voice processing
// off: gain control and noise suppression flatten the very things the coach judges.
const PROCESSING = ["autoGainControl", "noiseSuppression", "echoCancellation"];
const METER_FLOOR_DB = -60; // heuristic: a quiet room
const LOUD_DB = -1; // about to clip
const QUIET_DB = -40; // heuristic: singing that never peaks above this is too far away
const WATCH_MS = 500; // heuristic: soon enough to seem at once
const MAX_IDLE_WATCHES = 20; // heuristic: the uploader lists a file, and the server answers, within 10 s
const UNSENT = "recording-unsent"; // while the page has this class, page.css hides the last take's results
const LOST = "The recording did not reach Vocal Coach, so it has no review. Save it, and upload the file.";
const READY = "Sing for 10 seconds or more, a hand's length from the microphone.";
/** @type {Record<string, string>} */
const CAUSES = {
  NotAllowedError: "The microphone is blocked. Allow it in the browser's address bar and try again",
  NotFoundError: "No microphone was found. Plug one in and try again",
  NotReadableError: "The microphone is busy or switched off. Close other programs that use it",
};
const WORKLET = `registerProcessor("tap", class extends AudioWorkletProcessor {
  process([channels]) {
    if (channels.length) this.port.postMessage(channels[0].slice());
    return true;
  }
});`;

/** @param {Int16Array<ArrayBuffer>[]} blocks @param {number} count @param {number} rate_hz */
function wavFile(blocks, count, rate_hz) {
  const header = new DataView(new ArrayBuffer(44));
  for (const [at, word] of Object.entries({ 0: "RIFF", 8: "WAVEfmt ", 36: "data" })) {
    new TextEncoder().encodeInto(word, new Uint8Array(header.buffer, Number(at)));
  }
  const numbers = { 4: 36 + 2 * count, 16: 16, 24: rate_hz, 28: 2 * rate_hz, 40: 2 * count };
  for (const [at, value] of Object.entries(numbers)) header.setUint32(Number(at), value, true);
  for (const [at, value] of Object.entries({ 20: 1, 22: 1, 32: 2, 34: 16 })) header.setUint16(Number(at), value, true);
  return new Blob([header, ...blocks], { type: "audio/wav" });
}

class Recorder {
  blocks = /** @type {Int16Array<ArrayBuffer>[]} */ ([]);
  count = 0;
  peak = 0;
  loudest = 0;
  clipped_s = -Infinity;
  wav = new Blob();
  reportLost = () => {};

  /** @param {ParentNode} parent @param {RecorderData} data */
  constructor(parent, { max_s, timed, uploader }) {
    this.max_s = max_s;
    this.timed = timed;
    this.uploader = uploader;
    this.button = button("Record", () => (this.context ? this.stop() : this.start()), { class: "record" });
    this.time = el("span", { class: "elapsed" }, clock(timed ? max_s : 0));
    this.meter = el("meter", {
      min: METER_FLOOR_DB, max: 0, value: METER_FLOOR_DB, high: LOUD_DB, optimum: -18, "aria-label": "Input level",
    });
    this.status = el("p", { role: "status" }, READY);
    this.save = el("a", { download: "recording.wav", hidden: "" }, "Save the recording");
    parent.append(el("div", { class: timed ? "recorder large" : "recorder" },
      el("div", { class: "row" }, this.button, this.meter, this.time), this.status, this.save));
    if (!window.isSecureContext) this.unavailable("Browsers allow the microphone only on HTTPS or localhost. Use your own recorder app");
    else if (!navigator.mediaDevices?.getUserMedia) this.unavailable("This browser cannot record. Try another");
  }

  /** @param {string} cause */
  unavailable(cause) {
    this.button.disabled = !navigator.mediaDevices?.getUserMedia;
    this.say(`${cause}, or upload a file instead.`, true);
  }

  /** @param {string} text */
  say(text, urgent = false) {
    if (this.status.textContent !== text) this.status.textContent = text;
    this.status.classList.toggle("urgent", urgent);
  }

  async start() {
    this.button.disabled = true;
    this.say("Waiting for the microphone…");
    window.dispatchEvent(new CustomEvent(SOUND_EVENT));
    for (const audio of document.querySelectorAll("audio")) audio.pause();
    try {
      const raw = Object.fromEntries(PROCESSING.map((name) => [name, false]));
      this.stream = await navigator.mediaDevices.getUserMedia({ audio: raw });
      const [track] = this.stream.getAudioTracks();
      const settings = track.getSettings();
      this.processed = Object.entries(settings).some(([name, on]) => on && PROCESSING.includes(name));
      track.onended = () => this.stop();
      this.context = new AudioContext({ sampleRate: settings.sampleRate });
      await this.context.audioWorklet.addModule(URL.createObjectURL(new Blob([WORKLET], { type: "text/javascript" })));
      const tap = new AudioWorkletNode(this.context, "tap", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
      Object.assign(this, { blocks: [], count: 0, peak: 0, loudest: 0, clipped_s: -Infinity });
      tap.port.onmessage = (event) => this.hear(event.data);
      this.context.createMediaStreamSource(this.stream).connect(tap);
      await this.context.resume();
      this.show(true);
    } catch (error) {
      this.release();
      const { name } = /** @type {Error} */ (error);
      this.unavailable(CAUSES[name] ?? `The microphone could not be started (${name}). Try again`);
    }
  }

  /** @param {Float32Array} samples */
  hear(samples) {
    if (!this.context) return;
    this.blocks.push(new Int16Array(samples.map((value) => Math.round(32767 * clamp(value, -1, 1)))));
    this.count += samples.length;
    this.peak = samples.reduce((top, value) => Math.max(top, Math.abs(value)), this.peak);
    if (this.blocks.length % 24) return;
    const elapsed_s = this.count / this.context.sampleRate;
    const level_db = Math.max(20 * Math.log10(this.peak), METER_FLOOR_DB);
    this.loudest = Math.max(this.loudest, this.peak);
    this.peak = 0;
    this.meter.value = level_db;
    this.time.textContent = clock(this.timed ? Math.max(this.max_s - elapsed_s + 0.99, 0) : elapsed_s);
    if (level_db > LOUD_DB) this.clipped_s = elapsed_s;
    if (elapsed_s >= this.max_s) this.stop();
    else if (elapsed_s - this.clipped_s < 2) this.say("Too loud: step back from the microphone.", true);
    else if (elapsed_s > 3 && 20 * Math.log10(this.loudest) < QUIET_DB) this.say("Very quiet: move closer, or check the microphone.", true);
    else if (this.processed) this.say("Recording. This device keeps its voice processing on, which can flatten loud and soft.");
    else this.say(`Recording. It stops by itself at ${clock(this.max_s)}.`);
  }

  stop() {
    if (!this.context) return;
    this.wav = wavFile(this.blocks, this.count, this.context.sampleRate);
    this.release();
    if (!this.timed) this.offerSaving();
    this.send();
  }

  offerSaving() {
    URL.revokeObjectURL(this.save.href);
    this.save.href = URL.createObjectURL(this.wav);
    this.save.hidden = false;
  }

  // Through the page's file uploader, since a component's own messages may hold only 25 MB.
  send() {
    const find = (/** @type {string} */ selector) => document.querySelector(`.st-key-${this.uploader} ${selector}`);
    const [input, files] = [find("input[type=file]"), new DataTransfer()];
    files.items.add(new File([this.wav], "Your recording", { type: this.wav.type }));
    document.body.classList.add(UNSENT);
    this.say("Sending the recording…");
    if (input instanceof HTMLInputElement) {
      input.files = files.files;
      input.dispatchEvent(new Event("change", { bubbles: true }));
    }
    let idle = 0;
    clearInterval(this.watch);
    this.watch = setInterval(() => {
      if (!find("[data-testid=stFileChipIconSpinner]")) idle += 1;
      if (find("[role=alert]") || idle > MAX_IDLE_WATCHES) this.lose();
    }, WATCH_MS);
  }

  lose() {
    clearInterval(this.watch);
    this.offerSaving();
    this.say(LOST, true);
    this.reportLost();
  }

  // A take has reached the server, so what the page shows is that take's.
  settle() {
    if (!this.watch) return;
    clearInterval(this.watch);
    this.watch = undefined;
    document.body.classList.remove(UNSENT);
    this.say(READY);
  }

  release() {
    for (const track of this.stream?.getTracks() ?? []) track.stop();
    this.context?.close();
    Object.assign(this, { stream: null, context: null, blocks: [] });
    this.show(false);
  }

  /** @param {boolean} recording */
  show(recording) {
    this.button.disabled = false;
    this.button.textContent = recording ? "Stop and review" : "Record";
    this.button.classList.toggle("on", recording);
    this.meter.value = METER_FLOOR_DB;
  }
}

const recorders = new WeakMap();

/** @param {Component<RecorderData>} component */
export default function ({ data, parentElement, setTriggerValue }) {
  if (!recorders.has(parentElement)) recorders.set(parentElement, new Recorder(parentElement, data));
  const recorder = recorders.get(parentElement);
  recorder.reportLost = () => setTriggerValue("event", "lost");
  if (recorder.arrival !== data.arrival) recorder.settle();
  recorder.arrival = data.arrival;
  return () => {
    recorder.release();
    recorder.settle();
  };
}
