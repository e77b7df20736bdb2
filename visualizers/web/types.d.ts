// What the scripts hand to each other. data.d.ts has what Python sends them.
import type { LineClips, Placed, Span } from "./data.js";

export type Child = Node | string | false | null | undefined | Child[];
export type Attributes = Record<string, string | number | boolean | null | undefined | ((event: MouseEvent) => void)>;
export type Send = (event: object) => void;
export type Press = (span: Span, owner: Placed | null) => void;
/** Where the sound is, and the time in the take at which it begins. `other` is the same with the music, or without it. */
export interface Source { url(): string | undefined; offset_s: number; timed?: boolean; other?: Source & { has_music: boolean }; demonstration?: Source }
export interface Mounted { root: HTMLElement; news?: string; redraw(): void; destroy(): void; receive?(clips: LineClips | null): void }
export interface Frame { pen: CanvasRenderingContext2D; x(time_s: number): number; from_s: number; to_s: number; width: number }
