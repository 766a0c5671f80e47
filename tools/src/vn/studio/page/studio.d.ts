// What `api.rs` and `preview.rs` send.

type Settings = {
  format: number;
  title: string | null;
  language: string | null;
  resolution: string | null;
  font: string | null;
  scripts: string[] | null;
  search_paths: string[] | null;
  export_folder: string | null;
  plugins: string | null;
  flags: string | null;
};

type Wish = { project: string; key: string; value: string };

type Problem = {
  is_remark: boolean;
  text: string;
  code: string;
  place: string | null;
  script: number | null;
  row: number | null;
  step: number | null;
  around: string[];
};

type Waypoint = { title: string; is_chapter: boolean; step: number };
type Summary = { title: string; scripts: string[]; outline: Waypoint[]; problems: Problem[] };

type Export = {
  target: "web" | "renpy";
  output: string;
  steps_done: number;
  steps: number;
  log: string;
  has_succeeded: boolean | null;
};

type Details = {
  settings: Settings;
  scripts: string[];
  other_scripts: string[];
  wishes: Wish[];
  /** For the web, and for Ren'Py. */
  commands: string[];
};

type Project = {
  number: number;
  folder: string;
  status: "starting" | "current" | "empty" | "waiting" | "gone";
  obstacles: Problem[];
  builds: number;
  story: Summary | null;
  export: Export | null;
  /** Absent while the settings cannot be read. */
  details: Details | null;
};

type StudioState = {
  version: number;
  language: string;
  is_ending: boolean;
  recent: { folder: string; exists: boolean }[];
  documents: string;
  new_folder: string;
  /** The address of the game's page. */
  game: string;
  project: Project | null;
};

type Listing = { folder: string; parent: string | null; folders: string[]; scripts: string[]; fonts: string[] };
type Mark = { is: string; name?: string; text?: string | null };
type Row = { script: number; number: number; depth: number; text: string; marks: Mark[]; step: number | null };
type StoryMap = { picture: string; steps: number[] };
type Part = { name: string; lines: number; words: number };
type Asset = { name: string; kind: "picture" | "sound"; use: "placeholder" | "unused" | "used"; has_file: boolean };
type Variable = { name: string; kind: string; value: string };
