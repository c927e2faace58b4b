// The page's own types.

type Child = import("preact").ComponentChildren;

/** Where the user is: the survey, the screen, its filters and its current row. It is the URL. */
type Place = Record<string, string | undefined>;

/** Something that a key or a button does. `act` is told which of the two it was. */
interface Action {
  title: string;
  act(byKey: boolean): unknown;
  key?: string;
  also?: string;
  /** The longer wording, for the tooltip and the list of keys. */
  about?: string;
  disabled?: boolean;
  pressed?: boolean;
  /** Whether a held key or a double click does it again. */
  repeats?: boolean;
}

interface PageScreen {
  title: string;
  /** With none it has no tab, and with "" a tab but no key. */
  key?: string;
  /** Fetch what the place needs. */
  load(): Promise<unknown>;
  /**
   * Fetch again what a decision, or else an inspection, may have changed. The finding on show may
   * have become part of its `heir`.
   */
  refresh(decision?: Decision, heir?: number): Promise<unknown>;
  view(): Child;
  actions(): Action[];
}

/** A decision, tied to what the screen showed when it was made. */
interface Command {
  verb: string;
  seen: Versions;
  body: Record<string, unknown>;
  place: Place;
  /** The key of the draft that it saves. */
  draft?: string;
  usesSelection?: boolean;
  /** Where it is posted, if it is about files, which have no versions. */
  route?: string;
  /** The saved decision that it takes back. */
  undoes?: Done;
  /** Runs as soon as it is saved. */
  onSaved?(decision: Decision): unknown;
}

/** A saved decision, and the request that undoes it. */
interface Done {
  summary: string;
  undo: Pick<Command, "verb" | "seen" | "body" | "place">;
}

type TextField = "note" | "circuit" | "phase" | "position" | "disc";

/** Something typed or drawn that is not saved yet. */
interface DraftBase {
  title: string;
  seen: Versions;
  place: Place;
  error?: string;
}

interface TextDraft extends DraftBase {
  /** A finding's field, or "text" for one of the report's details. */
  field: TextField | "text";
  value: string;
}

/** Without a `spot` it is a new box. It is worth keeping once it `isTouched`. */
interface BoxDraft extends DraftBase {
  photo: number;
  spot: number | null;
  box: Box;
  label: string;
  isTouched: boolean;
}

type Draft = TextDraft | BoxDraft;

/** The point in the middle of the stage, and screen pixels to a unit, for the subject `key`. */
interface Camera {
  key: string;
  x: number;
  y: number;
  scale: number;
}

/** What the viewer shows: a photo, close on a sighting if there is one. */
interface Subject {
  photo: PhotoView;
  sighting?: SightingView;
}

interface InspectForm {
  photos: string;
  dropped: string[];
  towers: string;
  tower_columns: string;
  crs: string;
  encoding: string;
  tower_reach: string;
  strings: string;
  towers_from_folders: boolean;
  replace_towers: boolean;
}

interface Fault {
  text: string;
  fields?: string[];
}

interface State {
  program: Program;
  who: string;
  place: Place;
  /** The last place on each screen. */
  places: Record<string, Place>;
  overview: Overview | null;
  /** The list in hand. `key` says which screen and filters it is for. */
  queue: { key: string; ids: number[]; versions: Map<number, number> };
  cache: {
    finding: Map<number, FindingView>;
    photo: Map<number, PhotoView>;
    tower: Map<number, TowerView>;
    detail: Map<number, DetailView>;
  };
  selection: Map<number, { version: number; status?: Status }>;
  /** Where the user was when a selection was last used. */
  selectionUsedAt: Place | null;
  drafts: Record<string, Draft>;
  /** Decisions on their way to the server, oldest first. */
  commands: Command[];
  /** Those that did not arrive, until they are sent again or discarded. */
  failed: Command[];
  /** Saved decisions that can be undone, oldest first. */
  done: Done[];
  conflict: { commands: Command[]; changes: Change[]; versions: Versions } | null;
  dialog: { title: string; body(): Child; isWide?: boolean } | null;
  message: string;
  fault: Fault | null;
  /** How many things the page is waiting for. */
  waiting: number;
  folded: { list: boolean; panel: boolean };
  stage: { width: number; height: number };
  camera: Camera | null;
  hidesBoxes: boolean;
  hasLargeStrips: boolean;
  towerTitles: [id: number, title: string][];
  towerContents: TowerContents | null;
  /** The tower whose strings were last called sound. */
  lookedAlong: number | null;
  /** `asOf` says of which surveys it is, and when. */
  comparison: { asOf: string; made?: Comparison; fault?: Fault } | null;
  search: SearchState | null;
  audit: AuditProgress | null;
  recent: Recent[] | null;
  form: InspectForm;
  formFault: Fault | null;
  copying: { done: number; total: number; stop: AbortController } | null;
  outcomes: FileOutcomes | null;
  delivery: {
    output?: string;
    severity?: string;
    paper?: string;
    isWriting?: boolean;
    written?: Delivered;
    fault?: Fault;
  };
  /** The workbook that was read last, until that is undone. */
  returned: Returned | null;
}

/** From clouds.js, which the reports share. */
declare function showClouds(row: Element, packed: object, palette: number[][]): void;
