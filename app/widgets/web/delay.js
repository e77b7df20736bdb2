// How long a sound takes from the page to the speaker, and from the microphone back. Two chirps are
// played and looked for in what is heard. One rises and one falls, so neither passes for the other.
/** @import { Microphone } from "./microphone.js" */
/** @import { Delay } from "./types.js" */

export const CHIRPS_HZ = [[800, 4000], [4000, 800]]; // what the smallest speakers can play
const CHIRP_S = 0.05; // heuristic
export const CHIRP_GAP_S = 0.2; // heuristic: past a room's first echoes
const CHIRP_LEVEL = 0.25; // heuristic: under the music's peaks
const MAX_DELAY_S = 0.6; // heuristic: slow Bluetooth, both ways
const WAKE_S = 0.3; // heuristic: a wireless speaker loses the start of a sound
const SEARCH_HZ = 12_000; // enough for the chirps
const MIN_PEAK = 6; // heuristic: times the mean match, which noise hardly reaches
const DIRECT_SHARE = 0.7; // heuristic: of the loudest echo
const AGREE_S = 0.004; // heuristic
const SAME_DEVICE_S = 0.03; // heuristic: a larger change in the browser's figure means another speaker
/** @type {{delay_s: number, reported_s: number} | null} */
let lastMeasured = null;

/** @param {number[]} sweep @param {number} rate_hz */
export function chirp([from_hz, to_hz], rate_hz) {
  return Float32Array.from({ length: Math.round(CHIRP_S * rate_hz) }, (_, at) => {
    const time_s = at / rate_hz;
    const turns = time_s * (from_hz + ((to_hz - from_hz) * time_s) / (2 * CHIRP_S));
    return CHIRP_LEVEL * Math.sin((Math.PI * time_s) / CHIRP_S) * Math.sin(2 * Math.PI * turns);
  });
}

/** How much of a chirp is in a sound from `first` on, taking every `step`th sample.
 * @param {Float32Array} sought @param {Float32Array} sound @param {number} first @param {number} step */
function matchAt(sought, sound, first, step) {
  let sum = 0;
  for (let at = 0; at < sought.length; at++) sum += sought[at] * (sound[first + at * step] ?? 0);
  return Math.abs(sum);
}

/** @param {Float32Array} samples */
function energy(samples) {
  return samples.reduce((sum, each) => sum + each * each, 0);
}

/** The delay, and how loudly the speaker is heard. Null unless both chirps are clear and agree.
 * `heard` starts as the first is played.
 * @param {Float32Array} heard @param {number} rate_hz */
export function findDelay(heard, rate_hz) {
  const step = Math.max(Math.round(rate_hz / SEARCH_HZ), 1);
  const [rising, falling] = CHIRPS_HZ.map((sweep, index) => {
    const [sought, first] = [chirp(sweep, rate_hz / step), Math.round(index * CHIRP_GAP_S * rate_hz)];
    const match = Float32Array.from({ length: (MAX_DELAY_S * rate_hz) / step }, (_, lag) => matchAt(sought, heard, first + lag * step, step));
    const peak = Math.max(...match);
    const clear = peak > (MIN_PEAK * match.reduce((sum, each) => sum + each)) / match.length;
    // An echo may be louder than the direct sound, but is never earlier.
    const direct = match.findIndex((each) => each > DIRECT_SHARE * peak);
    const delay_s = clear ? (direct * step) / rate_hz : NaN;
    // With its echoes, which in a bare room are most of what is heard of a held note.
    const alone = Float32Array.from({ length: 2 * sought.length }, (_, lag) => matchAt(sought, sought, lag - sought.length, 1));
    const echoed = match.subarray(Math.max(direct - sought.length, 0), direct + ((CHIRP_GAP_S - CHIRP_S) * rate_hz) / step);
    return { delay_s, gain: Math.sqrt(energy(echoed) / energy(alone)) };
  });
  return Math.abs(rising.delay_s - falling.delay_s) < AGREE_S ? rising : null;
}

/** @param {{delay_s: number, gain: number} | null} measured @param {number} reported_s @returns {Delay} */
export function chooseDelay(measured, reported_s) {
  if (measured) {
    lastMeasured = { delay_s: measured.delay_s, reported_s };
    return { ...measured, source: "measured" };
  }
  if (lastMeasured && Math.abs(lastMeasured.reported_s - reported_s) < SAME_DEVICE_S) return { delay_s: lastMeasured.delay_s, gain: 0, source: "earlier" };
  return { delay_s: reported_s, gain: 0, source: "browser" };
}

/** @param {Microphone} microphone @returns {Promise<Delay>} */
export function measureDelay(microphone) {
  const { rate_hz, context } = microphone;
  const start = Math.round((context.currentTime + WAKE_S) * rate_hz);
  const heard = new Float32Array((CHIRP_GAP_S + MAX_DELAY_S + 2 * CHIRP_S) * rate_hz);
  for (const [index, sweep] of CHIRPS_HZ.entries()) microphone.play(chirp(sweep, rate_hz), start / rate_hz + index * CHIRP_GAP_S);
  return new Promise((resolve) => {
    microphone.hear = ({ samples, first }) => {
      // A typed array ignores what is written past its ends.
      for (const [at, sample] of samples.entries()) heard[first + at - start] = sample;
      if (first < start + heard.length) return;
      microphone.hear = () => {};
      resolve(chooseDelay(findDelay(heard, rate_hz), microphone.reported_s));
    };
  });
}

/** @param {Delay} delay */
export function aboutDelay({ delay_s, source }) {
  const delay = `${Math.round(1000 * delay_s)} ms`;
  return {
    measured: `Your speaker's delay of ${delay} is allowed for. Your line shows only while you are louder than the music, so turn it down or use headphones.`,
    earlier: `The delay measured earlier, ${delay}, is allowed for.`,
    browser: `The browser estimates a sound delay of ${delay}, which is allowed for. To measure wireless headphones, start once with one held to the microphone, and then start again wearing them.`,
  }[source];
}
