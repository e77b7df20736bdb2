// The microphone at its own rate, with the browser's voice processing off: gain control and noise
// suppression flatten the very things the coach judges. The speaker shares its clock.
import { button, SOUND_EVENT } from "../../../visualizers/web/dom.js";
/** @import { Attributes } from "../../../visualizers/web/types.js" */
/** @import { Heard } from "./types.js" */

const PROCESSING = ["autoGainControl", "noiseSuppression", "echoCancellation"];
/** @type {Record<string, string>} */
const CAUSES = {
  NotAllowedError: "The microphone is blocked. Allow it in the browser's address bar and try again",
  NotFoundError: "No microphone was found. Plug one in and try again",
  NotReadableError: "The microphone is busy or switched off. Close other programs that use it",
  MusicError: "The music could not be loaded. Check the connection and try again",
};
export const INTERRUPTED = "The microphone was interrupted, as by a call, a locked screen or a pulled plug";
export const DOUBLE_PRESS_MS = 600; // heuristic: a little over the usual double click
const TAKEN_EVENT = "vocal-coach-microphone"; // one listener at a time

export class Microphone {
  hear = (/** @type {Heard} */ _) => {};
  closed = false;

  /** @param {MediaStream} stream @param {() => void} letSleep */
  constructor(stream, letSleep) {
    this.letSleep = letSleep;
    this.track = stream.getAudioTracks()[0];
    /** @type {MediaTrackSettings & {latency?: number}} */
    this.settings = this.track.getSettings();
    this.context = new AudioContext({ sampleRate: this.settings.sampleRate });
    this.rate_hz = this.context.sampleRate;
    this.processed = Object.entries(this.settings).some(([name, on]) => on && PROCESSING.includes(name));
  }

  /** Call it during the tap.
   * @param {(interrupted: boolean) => void} onLost Unless it was interrupted, something else on the page wants it. */
  static async open(onLost) {
    // A phone that falls asleep takes the microphone with it. Safari grants this only before any `await`.
    const awake = navigator.wakeLock?.request("screen").catch(() => null);
    const letSleep = () => void awake?.then((lock) => lock?.release());
    for (const name of [TAKEN_EVENT, SOUND_EVENT]) window.dispatchEvent(new CustomEvent(name));
    for (const audio of document.querySelectorAll("audio")) audio.pause();
    const raw = Object.fromEntries(PROCESSING.map((name) => [name, false]));
    const stream = await navigator.mediaDevices.getUserMedia({ audio: raw }).catch((error) => {
      letSleep();
      throw error;
    });
    const microphone = new Microphone(stream, letSleep);
    const { context, track } = microphone;
    const address = new URL("./tap.js", import.meta.url).href; // once linked, a blob's
    try {
      await context.audioWorklet.addModule(address);
      const tap = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
      tap.port.onmessage = (event) => microphone.closed || microphone.hear(event.data);
      context.createMediaStreamSource(stream).connect(tap);
      await context.resume();
    } catch (error) {
      microphone.close();
      throw error;
    } finally {
      URL.revokeObjectURL(address);
    }
    // For a call or a locked screen, Safari mutes the track or halts the context, and ends neither.
    const interrupt = () => microphone.closed || onLost(true);
    track.onended = track.onmute = interrupt;
    context.onstatechange = () => context.state === "running" || interrupt();
    window.addEventListener(TAKEN_EVENT, () => microphone.closed || onLost(false), { once: true });
    return microphone;
  }

  /** What the browser believes the way from speaker to microphone takes. */
  get reported_s() {
    return this.context.baseLatency + (this.context.outputLatency ?? 0) + (this.settings.latency ?? 0);
  }

  /** @param {AudioBuffer | Float32Array} sound @param {number} at_s @param {number[] | null} loop_s */
  play(sound, at_s, loop_s = null) {
    const buffer = sound instanceof Float32Array ? this.context.createBuffer(1, sound.length, this.rate_hz) : sound;
    if (sound instanceof Float32Array) buffer.getChannelData(0).set(sound);
    const source = new AudioBufferSourceNode(this.context, { buffer, loop: !!loop_s, loopStart: loop_s?.[0], loopEnd: loop_s?.[1] });
    source.connect(this.context.destination);
    source.start(at_s);
  }

  close() {
    if (this.closed) return;
    this.closed = true;
    this.track.stop();
    this.context.close();
    this.letSleep();
  }
}

/** Why this page can never have the microphone, if so. */
export function noMicrophone() {
  if (!window.isSecureContext) return "Browsers allow the microphone only on HTTPS or localhost. Use your own recorder app";
  return navigator.mediaDevices ? "" : "This browser cannot record. Try another";
}

/** @param {unknown} error */
export function causeOf(error) {
  const { name } = /** @type {Error} */ (error);
  return CAUSES[name] ?? `The microphone could not be started (${name}). Try again`;
}

/** A button whose meaning changes when pressed, so the second half of a double click must not count.
 * @param {string} label @param {() => void} onPress @param {Attributes} attributes */
export function steadyButton(label, onPress, attributes = {}) {
  const made = button(label, () => {
    if (made.ariaDisabled) return;
    made.ariaDisabled = "true";
    setTimeout(() => { made.ariaDisabled = null; }, DOUBLE_PRESS_MS);
    onPress();
  }, attributes);
  return made;
}

/** Only a change is written, or a screen reader would repeat it. @param {HTMLElement} node @param {string} text */
export function say(node, text, urgent = false) {
  if (node.textContent !== text) node.textContent = text;
  node.classList.toggle("urgent", urgent);
}
