// What the scripts hand to each other. data.d.ts has what Python sends them.
import type { Send } from "../../../visualizers/web/types.js";
import type { Cue } from "./data.js";

/** What Streamlit passes to a component's default export. */
export interface Component<Data> { data: Data; parentElement: ShadowRoot; setTriggerValue(name: string, value: unknown): void }
export interface Built<Data> { update?(data: Data, send: Send): void; destroy(): void }
/** `first` counts samples, and `sung_s` seconds, on the microphone's clock. */
export interface Heard { samples: Float32Array; first: number; midi: number | null; sung_s: number }
export interface Delay { delay_s: number; gain: number; source: "measured" | "earlier" | "browser" }
/** `voice` is the pitch that was heard, unless it may be only the speaker's. */
export interface Playing { zero_s: number; file?: ArrayBuffer; remark: string; voice(heard: Heard): number | null }
export interface ShownNote extends Cue { id: string; hit: boolean }
/** `round` is the time round a loop that is reviewed. `music` is the very file that was played. */
export interface KeptTake {
  id: string; place: string; music_id: string; rate_hz: number; loop_s: number[] | null;
  round?: number; interrupted?: boolean; music?: { file: ArrayBuffer; semitones: number; has_singer?: boolean };
}
export interface Sheet {
  pen: CanvasRenderingContext2D; width: number; floor: number; row: number; ink: string; fontFamily: string;
  x(at_s: number): number; y(midi: number): number;
}
/** What sending needs of the page. `progress` gets null while the server cannot be reached. */
export interface Connection {
  address(): { url: string; piece_bytes: number }; wanted(): boolean; wait(ms: number): Promise<void>;
  announce: Send; progress(share: number | null): void;
}
export interface Game {
  cue: string; text: string; action: string; done: boolean; target: { midi: number; hit: boolean } | null;
  hear(at_s: number, midi: number | null): void; act(): void;
}
