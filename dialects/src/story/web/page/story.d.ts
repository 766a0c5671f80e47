// The story as `player/program.rs` writes it, and the state of a play.

/** A number is kept as its shortest decimal text. */
type Datum = { number: string } | { text: string } | { truth: boolean };
type Formula = { constant: Datum } | { variable: number } | { not: Formula } | { binary: [string, Formula, Formula] };
type Sum = { formula: Formula; place: string };

/** Text, or the position of a variable. */
type Words = string | number;
type Look = { bold: boolean; italic: boolean; color: string | null; highlight: string | null };
type Run = Words | ({ words: Words } & Look);

type Effect = { name: string; seconds: number };
type Place = [x: number, y: number, width: number, height: number];
type Choice = { text: Run[]; condition: Sum | null; to: number };

type Step =
  | { do: "chapter"; name: string }
  | { do: "say"; text: Run[]; speaker?: number; portrait?: number; voice?: string; closing?: boolean }
  | { do: "report"; text: string }
  | { do: "scene"; image: number | null; effect: Effect | null }
  | { do: "show"; image: number; place: Place; effect: Effect | null }
  | { do: "hide"; image: number; effect: Effect | null }
  | { do: "music"; file: string | null; fade: number }
  | { do: "sound"; file: string }
  | { do: "pause"; seconds: number }
  | { do: "set"; variable: number; value: Sum }
  | { do: "ask"; variable: number; prompt: Run[] }
  | { do: "menu"; question: Run[] | null; choices: Choice[]; fallback: number | null }
  | { do: "branch"; condition: Sum; to: number; otherwise: number }
  | { do: "jump" | "call"; to: number }
  | { do: "return" | "end" }
  | { do: "round"; count: number; place: string };

type Picture = {
  id: string;
  name: string;
  title: string;
  file: string | null;
  fill: string | null;
  placeholder: [text: string, margins: number[]] | null;
};

type Story = {
  title: string;
  author: string | null;
  words: Record<string, string>;
  limits: { rounds: number; number: number; text: number };
  width: number;
  height: number;
  cover: number | null;
  names: string[];
  initial: Datum[];
  speakers: { name: Run[]; name_color: string | null; text_color: string | null }[];
  narrator_color: string | null;
  images: Picture[];
  gallery: number[][];
  music: string[];
  start: number;
  steps: Step[];
  /** It differs between any two builds that differ. */
  edition: string;
  /** It goes after the path of each file. */
  query: string;
};

/** Pictures go by their ids, which outlive edits. */
type Stage = { background: string | null; sprites: { id: string; tag: string; place: Place }[]; music: string | null };
type Snapshot = { values: Datum[]; stage: Stage };
/** A step of a chapter, and how things stood when that chapter began. */
type Frame = { at: number; entry: Snapshot };
/** Never changed once it is made. `calls` are those under way, the outermost first. */
type State = Snapshot & Frame & { calls: Frame[] };

/** What the player answers: the position of a choice, or typed text. A writer may also set a variable. */
type Given = { choice: number } | { typed: string } | { name: string; value: Datum };
type LogLine = { name?: string; color?: string | null; text: string; isAnswer?: boolean };

/** Where a play waits for the player. */
type Moment = {
  state: State;
  kind: "say" | "menu" | "ask" | "end" | "fault";
  /** The positions of the choices that are offered. */
  offered: number[];
  /** What happened on the way here, each with the stage after it. */
  cues: { step: Step; stage: Stage }[];
  fault?: string;
  /** What it adds to the history. */
  lines: LogLine[];
  previous?: Moment;
  given?: Given;
};

/** A step, told by its words and its neighbours, so that it can be found again after an edit. */
type Anchor = { chapter: string; nth: number; key: string; before: string; after: string };

type Save = {
  format: number;
  time: number;
  edition: string;
  names: string[];
  /** Of each call that is under way, and then of the line. */
  anchors: Anchor[];
  /** The last moments, the newest last. */
  past: { state: State; lines: LogLine[] }[];
};

type Settings = { speed: number; delay: number; music: number; sound: number; voice: number };

interface Window {
  irloomStory: Story;
}
