// The pitch that is drawn while singing: YIN (de Cheveigné and Kawahara, 2002). No review uses it.
const TRACKER_HZ = 12_000; // heuristic: keeps the harmonics that carry the pitch
const CUTOFF_HZ = 1200; // heuristic: above it, breath and formants blur the period
const LOWEST_HZ = 62; // just under C2
const HIGHEST_HZ = 1200; // just over D6
const WINDOW_S = 0.032; // heuristic: short enough to follow a slide
const DIP_MARGIN = 0.1; // heuristic: the shortest period this close to the best one wins
const MAX_APERIODICITY = 0.4; // heuristic
const MIN_POWER = 1e-7; // heuristic: -70 dB

export class PitchTracker {
  /** @param {number} rate_hz */
  constructor(rate_hz) {
    this.step = Math.max(Math.round(rate_hz / TRACKER_HZ), 1);
    this.rate_hz = rate_hz / this.step;
    this.window = Math.round(WINDOW_S * this.rate_hz);
    this.dips = new Float32Array(Math.ceil(this.rate_hz / LOWEST_HZ) + 2);
    this.gaps = new Float32Array(this.dips.length);
    this.recent = new Float32Array(this.window + this.dips.length);
    this.smoothing = 1 - Math.exp((-2 * Math.PI * CUTOFF_HZ) / rate_hz);
    this.once = this.twice = this.skipped = 0;
  }

  /** How long before the newest sample the pitch was sung. */
  get age_s() {
    return this.recent.length / 2 / this.rate_hz;
  }

  /** @param {Float32Array} samples */
  add(samples) {
    const count = Math.floor((this.skipped + samples.length) / this.step);
    let at = this.recent.length - count;
    this.recent.copyWithin(0, count);
    for (const sample of samples) {
      this.once += this.smoothing * (sample - this.once);
      this.twice += this.smoothing * (this.once - this.twice);
      if (++this.skipped < this.step) continue;
      this.recent[at++] = this.twice;
      this.skipped = 0;
    }
  }

  /** A MIDI number, or null where nothing has a pitch. */
  pitch() {
    const { recent, window, dips, gaps } = this;
    let power = 0;
    for (const sample of recent) power += sample * sample;
    if (power / recent.length < MIN_POWER) return null;
    let total = 0;
    for (let lag = 1; lag < dips.length; lag++) {
      const first = (dips.length - lag) >> 1; // so that every lag is centred on the same moment
      let gap = 0;
      for (let at = first; at < first + window; at++) {
        const difference = recent[at] - recent[at + lag];
        gap += difference * difference;
      }
      total += gap;
      gaps[lag] = gap;
      dips[lag] = total ? (gap * lag) / total : 1;
    }
    const [shortest, last] = [Math.floor(this.rate_hz / HIGHEST_HZ), dips.length - 2];
    let best = 1;
    for (let lag = shortest; lag <= last; lag++) best = Math.min(best, dips[lag]);
    if (best > MAX_APERIODICITY) return null;
    let lag = shortest;
    while (dips[lag] > best + DIP_MARGIN) lag++;
    for (let next = lag, end = Math.min(1.25 * lag, last); next <= end; next++) if (dips[next] < dips[lag]) lag = next;
    const bend = gaps[lag - 1] - 2 * gaps[lag] + gaps[lag + 1];
    const shift = (gaps[lag - 1] - gaps[lag + 1]) / (2 * bend);
    return 69 + 12 * Math.log2(this.rate_hz / (lag + (Math.abs(shift) < 1 ? shift : 0)) / 440);
  }
}
