// The data that visualizers/*.py hand to the scripts, and what the scripts hand to each other.

type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | ((event: MouseEvent) => void)>;
type Send = (event: object) => void;
type Press = (span: Span, owner: Item | null) => void;
/** Where the sound is, and the time in the take at which it begins. `other` is the same with the music, or without it. */
interface Source { url(): string | undefined; offset_s: number; timed?: boolean; other?: Source & { has_music: boolean } }
interface Mounted { root: HTMLElement; redraw(): void; destroy(): void; receive?(clips: LineClips | null): void }
interface Frame { pen: CanvasRenderingContext2D; x(time_s: number): number; from_s: number; to_s: number; width: number }

interface Span { start_s: number; end_s: number }
interface Excluded extends Span { heard: string }
interface Word extends Span { text: string; heard: boolean }
interface Phrase extends Span { words: string }
/** Sounds for one line, as MP3 in base64. */
interface LineClips { line: number; fixed: string | null; reference: string | null; reference_s: number }
interface Target extends Span { midi: number; status: string; faults: string[]; label: string }
interface Tracks extends Span { hop_s: number; waveform: string; pitch_start_s: number; pitch: string; tuning_cents: number | null }
interface Take { name: string; span: Span | null; duration_s: number }
interface Melody { title: string; headline: string; detail: string; notes: Target[] }
interface Claim { text: string; kind: string; categories: string[]; by: string; about: string; prescribed: string[] }
interface ScoreLine { title: string; meaning: string; value: number | null; shown: string; beside: string; baselines: Record<string, number> }
interface ScoreSection { title: string; notes: string[]; lines: ScoreLine[] }

interface Item {
  category: string; text: string; plain?: string | null; regions: Span[]; check?: { mark: string; text: string; regions: Span[] } | null;
  evidence?: { name: string; value: number; unit: string }[]; confidence?: number | null;
}
interface Card extends Item {
  by_teacher?: boolean; number?: number; issue: string | null; heading: string; severity: string; exercise: string | null;
  actions?: Record<string, string>; similar?: Claim[];
}
interface Lane { label?: string; cards: Card[]; heard?: Span[] | null; shown?: number }
interface Staged { tracks: Tracks; melody?: Melody | null; words?: Word[] }
interface Cautions { cautions: string[]; caveat?: string | null; made_by?: string | null; similar_credit?: string }
interface Review extends Lane {
  strengths: Item[]; score: number | null; spent: string | null; caveat?: string | null; scorecard?: ScoreSection[];
  verdict?: string | null; areas?: Record<string, { rating: number | null; text: string }>;
  warnings?: string[]; raw_replies?: string[]; given_measurements?: boolean;
}
interface ReviewView extends Review, Staged, Cautions {
  teacher_note?: string; kind?: "kept"; take: Take; model: string; preferences: string; top3: string[]; excluded: Excluded[]; slots: number;
  phrases?: Phrase[];
}
interface Column extends Review { name: string; picked: boolean; error?: string | null; stage?: string }
interface ComparisonView extends Staged, Cautions { kind: "comparison"; take: Take; columns: Column[]; slots: number; blind: boolean; saved_on: string | null }

interface Trainer { name: string; top3: string[]; claims: Claim[] }
interface Verdict { label: string; reason: string; matched: string[] }
interface Judged { by: string; hits: number; cells: (Verdict | null)[] }
interface BoardClaim { text: string; category: string | null; regions: Span[]; advice: { text: string; label?: string; reason?: string }[] }
interface BoardRow {
  name: string; kind: string; about: string; top3: string[]; ours: Judged; second: Judged | null;
  control: { hits: number; sentence: string } | null; leaderboard: string | null; claims: BoardClaim[]; raw_replies: string[];
}
interface ExpertsView {
  kind: "experts"; part: "take" | "trainers" | "models"; title: string; audio_id: string; planted: boolean; credit: string; tracks: Tracks | null;
  lanes: Lane[]; agreement: string; trainers: Trainer[]; issues: Claim[]; rows: BoardRow[]; chance: string; caveat: string;
}
interface RewardView {
  kind: "reward"; take: Take; tracks: Tracks; excluded: Excluded[]; warnings: string[]; cautions: string[];
  strength: { heading: string; text: string; span: Span | null }; fixed: Span | null;
  next: { category: string; heading: string; exercise: string } | null;
}
interface RoundView {
  kind: "round"; length_s: number; question: string; about: string;
  answer: { index: number; text: string; rows: { name: string; outcome: string; detail: string; right: boolean }[] } | null;
}
