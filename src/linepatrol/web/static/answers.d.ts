// What the server sends. Each mirrors the dataclass of the same name in Python.

type Box = [number, number, number, number];
type Kind = "finding" | "photo" | "tower";
type Status = "unreviewed" | "confirmed" | "rejected";
/** Versions by id. */
type Seen = Record<number, number>;
type Versions = Partial<Record<Kind | "repair" | "detail", Seen>>;

interface Program {
  who: string;
  tiles: string;
  first: string | null;
  here: string;
}

interface JobState {
  state: "running" | "cancelling" | "finished" | "cancelled" | "failed";
  stage: string;
  done: number;
  total: number;
  notes: string[];
  error: string;
  fields: string[];
}

interface EntryView {
  label: string;
  component: string;
  fault: string;
  code: string;
  title: string;
}

interface SearchState {
  label: string;
  state: "running" | "finished" | "cancelled" | "failed";
  stage: string;
  done: number;
  total: number;
  said: string;
  fields: string[];
}

interface Overview {
  name: string;
  folder: string;
  unreviewed: number;
  confirmed: number;
  rejected: number;
  inspected: number;
  not_inspected: number;
  can_resume: boolean;
  has_tower_list: boolean;
  has_earlier: boolean;
  labels: string[];
  entries: EntryView[];
  of_strings: string;
  severities: [code: string, action: string][];
  notice: string;
  scope: string[];
  last_step: number;
  job: JobState | null;
  report_error: string;
}

interface HistoryEvent {
  at: string;
  who: string;
  what: string;
}

interface Mark {
  spot: number;
  finding: number;
  label: string;
  status: Status;
  box: Box;
}

interface PhotoView {
  id: number;
  version: number;
  path: string;
  name: string;
  width: number;
  height: number;
  taken: string | null;
  tower_id: number | null;
  tower: string;
  doubt: string | null;
  checked: boolean;
  is_removed: boolean;
  flaw: string | null;
  judgeable: boolean | null;
  thermal: number | null;
  marks: Mark[];
  strings: Box[];
  history: HistoryEvent[];
}

interface SightingView {
  spot: number;
  box: Box;
  score: number | null;
  photo: PhotoView;
}

interface RepairView {
  version: number;
  work_order: string;
  due: string | null;
  day: string | null;
  note: string;
}

interface CarriedView {
  id: number;
  label: string;
  severity: string;
  where: string;
  carried_from: string;
  remarks: string;
  repair: RepairView;
  version: number;
}

interface DetailView {
  id: number;
  version: number;
  name: string;
  text: string;
}

interface CarriedOver {
  towers: number;
  defects: number;
  seen_again: number;
  string_names: number;
  unreviewed: number;
}

interface Delivered {
  folder: string;
  files: string[];
  photos: number;
  not_copied: string[];
  earlier: string | null;
  is_draft: boolean;
  is_complete: boolean;
}

interface FindingView {
  id: number;
  version: number;
  label: string;
  score: number | null;
  status: Status;
  severity: string;
  suggested: string;
  damage: string;
  repair: RepairView;
  is_carried: boolean;
  carried_from: string;
  remarks: string;
  note: string;
  circuit: string;
  phase: string;
  position: string;
  disc: string;
  at_disc: number | null;
  discs: number | null;
  seen: string;
  whereabouts: string;
  tower_id: number | null;
  tower: string;
  string: string;
  beside: Mark[];
  sightings: SightingView[];
  history: HistoryEvent[];
}

interface TowerView {
  id: number;
  version: number;
  line: string;
  name: string;
  title: string;
  latitude: number | null;
  longitude: number | null;
  position_of: string;
  state: string;
  coverage: string;
  needs_flying: boolean;
  remarks: string;
  lapse: string;
  missing: string;
  waiting: string;
  signed_by: string | null;
  signed_for: Record<string, string>;
  expected: number | null;
  strings: number | null;
  photos: number;
  judged: number;
  checked: number;
  doubtful: number;
  confirmed: number;
  unreviewed: number;
  extra: Record<string, string>;
}

interface Cell {
  number: number | null;
  start: number;
  end: number;
  here: string;
  state: string;
  box: Box;
}

interface StripMark {
  finding: number | null;
  label: string;
  status: Status | "overruled";
  start: number;
  end: number;
}

interface Strip {
  photo: number;
  name: string;
  line: [x: number, y: number][];
  reach: number;
  ratio: number;
  box: Box;
  flaw: string | null;
  cells: Cell[];
  marks: StripMark[];
}

interface StringView {
  key: string;
  name: string;
  where: string;
  kind: string;
  discs: number | null;
  seen: number | null;
  state: string;
  missing: string;
  looked_by: string;
  is_listed: boolean;
  is_oriented: boolean;
  height: number | null;
  plan: [east: number, north: number][] | null;
  views: number;
  overview: [photo: number, box: Box];
  strips: Strip[];
  findings: number[];
}

interface DiscView {
  photo: number;
  name: string;
  box: Box;
  state: string;
}

interface FindingContext {
  other_views: DiscView[];
  may_be: CarriedView[];
}

interface SideView {
  finding: number | null;
  status: string;
  rating: string;
  damage: string;
}

interface ChangeView {
  tower: string;
  kind: string;
  label: string;
  where: string;
  why: string;
  before: SideView | null;
  after: SideView | null;
}

/** Its pictures are asked for by its `name`. */
interface Comparison {
  name: string;
  counts: [kind: string, count: number][];
  changes: ChangeView[];
  warnings: string[];
}

interface Visit {
  photos: Seen;
  first: string;
  taken: string | null;
  doubt: string | null;
  cameras: [latitude: number, longitude: number, yaw: number | null][];
}

interface TowerContents {
  id: number;
  strings: StringView[];
  findings: FindingView[];
  carried: CarriedView[];
  visits: Visit[];
  version: number;
}

interface Audit {
  labels: string[];
  unflagged: number;
  sample: number;
  missed: number;
  caught: number;
  left_out: number;
  missed_in_all: [number, number, number];
  miss_rate: [number, number, number] | null;
  withheld: string | null;
}

interface AuditProgress {
  next: number | null;
  result: Audit | null;
}

interface Decision {
  step: number | null;
  summary: string;
  findings: number[];
  versions: Versions;
  /** The findings that a confirmation left out, with the earlier defects that each may be. */
  left_out?: Record<number, CarriedView[]>;
}

interface RepairedOrder {
  work_order: string;
  tower: string;
  is_open: boolean;
}

/** The reading of a returned workbook. The `warnings` are about rows that were passed over. */
interface Returned extends Decision {
  orders: RepairedOrder[];
  warnings: string[];
}

/** How many findings only some photos show, and the `first` few that are confirmed. */
interface Loss {
  confirmed: number;
  unreviewed: number;
  first: FindingView[];
}

interface Change {
  kind: keyof Versions;
  id: number;
  version: number;
  title: string;
  now: string;
  history: HistoryEvent[];
}

interface FileOutcome {
  path: string;
  outcome: string;
  reason: string | null;
  photo: number | null;
}

interface FileOutcomes {
  counts: [outcome: string, count: number][];
  files: FileOutcome[];
}

interface FolderEntry {
  name: string;
  path: string;
  is_folder: boolean;
  is_survey: boolean;
}

interface Listing {
  path: string;
  parent: string | null;
  is_survey: boolean;
  photos: number;
  entries: FolderEntry[];
  left_out: number;
  shortcuts: FolderEntry[];
}

interface Recent {
  name: string;
  path: string;
  changed: string | null;
}

interface SpotExplanation {
  heat: string | null;
  is_sound: boolean;
  remark: string;
  cloud: object;
  counts: Record<"raw" | "sor" | "ror", number>;
  palette: number[][];
}
