// The server's answers, as far as the page reads them. docs/web.md describes the routes.

type Known = number | null;
type Properties = Record<string, string>;

interface Span { from_s: number; to_s: number }
interface Stat {
  mean: number; min: number; p50: number; p95: number; p99: number; p99_9: number; max: number;
}
interface Level { mean?: Known; min?: Known; max?: Known }

interface Counter {
  name: string; unit: string; description: string; source: string; maximum: Known;
  per_second?: boolean;
}
interface CounterSet { name: string; description: string; counters?: number[] }

interface Stream {
  id: number; pid: Known; context: number; info: Properties; ended: boolean; software: boolean;
  frames: number; kept_from_s: Known; sets: CounterSet[]; set: string | null; counters: Counter[];
  experiments: Record<string, boolean>; gpu_time_doubt: string | null; silent_s: number;
  timed_frame: Known; idle: boolean;
}

interface Reading extends Counter {
  kind: string; main: boolean; current: boolean; problem: string; latest: Known;
}
interface Device {
  number: number; name: string; state: string; info: Properties; readings: Reading[];
  sets: CounterSet[]; set: string | null; set_problem: string; processes: Process[];
}

interface Run extends Span {
  name: string | null; properties: Properties; notices: { topic: string; text: string }[];
  has_cpu: boolean; streams: Stream[]; devices: Device[]; device_sources: Properties;
}
interface Session {
  live: boolean; runs: Run[];
  histogram_edges_ms: number[];
  figures: { key: string; label: string; unit: string; kind: string }[];
  experiments: { key: string; label: string; purpose: string; alternates: boolean }[];
}

interface Hitch {
  kind: "spike" | "stretch" | "hang"; frame: number; frames: number; begin_s: number;
  duration_ms: number; typical_ms: number; cause: string; loading: boolean; recurs: boolean;
  object: string | null; wait: { call: string | null; target: string | null } | null;
  advice: string;
  call: string | null; pass: string | null; stack: string[]; description: string;
}
interface Call {
  name: string; count: number; total_ms: number; longest_ms: number; bytes: Known;
  object?: string | null;
}
interface Finding {
  level: "fault" | "warning" | "fact"; text: string; advice: string | null; frame: Known;
}
interface Pass {
  label: string; depth: number; cpu_ms: Stat | null; gpu_ms: Stat | null;
  cpu_pct: Known; gpu_pct: Known; cpu_ms_per_frame: Known; gpu_ms_per_frame: Known;
  sampled: boolean; only_at_start: boolean;
}
interface Shader {
  name: string; hash: string; draws: Known; gpu_ms: Known; gpu_pct: Known; build_ms: Known;
  first_frame: number; passes: string[]; pass_count: number; sampled: boolean;
}
interface Experiment {
  frames: number; mean_frame_ms: Known; mean_gpu_ms: Known;
}
interface Bin { from_ms: number; frames: number }

interface StreamSummary {
  stream: number; pid: Known; frames: number; lost: number; fps: Known; low_1pct_fps: Known;
  frame_ms: Stat | null; cpu_ms: Stat | null; wait_ms: Stat | null; swap_ms: Stat | null;
  gpu_ms: Stat | null; draws: Stat | null; gpu_ms_reliable: boolean;
  verdict: string; verdict_evidence: string; verdict_advice: string;
  counters: Record<string, Stat>; passes: Pass[]; calls: Call[]; experiments: Experiment[];
  hitch_count: number; hitches_by_cause: Record<string, number>; hitches: Hitch[];
  verdict_label: string; cap_fps: Known; headroom_ms: Known; low_01pct_fps: Known;
  active_fps: Known; idle_s: Known; loading_s: Known; loading_hitch_count: number;
  probe_cost_pct: Known; shaders: Shader[]; patterns: { count: number; example_frame: number }[];
  display_problem: string | null; experiment_effects: Record<string, { description: string }>;
  histogram: Bin[]; findings: Finding[]; wants_cpu_samples: boolean;
}

interface Process {
  pid: number; command: string | null; engines: string | null;
  busy_pct: Known; memory_bytes: Known; shared_bytes: Known;
  user: string | null; cpu_pct: Known; host_memory_bytes: Known;
}

interface CpuSummary {
  elapsed_s: number; cpu_s: Known; sampled_s: number; wait_s: Known; preempted_s: Known;
  context_switches: Known; voluntary_switches: Known;
  mean_busy_cpus: Known; thread_count: number;
  instructions: Known; cpi: Known; frequency_mhz: Known; system_busy_pct: Known;
  concurrency_s: number[] | null;
  driver: { function: string; caller: string | null; total_s: number }[];
}

interface MemoryShare { description: string; count: number; bytes: number }
interface MemoryFinding { text: string; count: number; stack: string[] }
interface ProcessMemory {
  pid: number; command: string; bytes: number; peak_bytes: number; leaked_bytes: Known;
  driver_bytes: Known; kinds: Record<string, { count: number; bytes: number }>;
  largest: MemoryShare[]; heaps: MemoryShare[]; leaks: MemoryFinding[]; churn: MemoryFinding[];
}
interface Summary extends Span {
  gpu_memory: ProcessMemory[];
  contexts: StreamSummary[]; findings: Finding[];
  devices: { levels: Level[]; processes: Process[] }[];
  cpu_method: string | null; cpu?: CpuSummary | null;
  hotspots: { function: string; module: string; self_s: number; total_s: number }[];
  tasks: { domain: string; name: string; count: number; total_s: number }[];
}

/** Begin, end, min, mean, max. For frame times also the slowest's number, CPU, wait and swap. */
type Point = number[];
type Slice = [begin: number, end: number, row: number, name: number, count: number, busy_ms: number];
interface Track {
  group: string; name: string; stream?: number; device?: number; pid?: number; tid?: number;
  unit?: string; per_second?: boolean; points?: Point[];
  names?: string[]; slices?: Slice[];
  note?: string;
}
interface Mark { name: string; kind: string; time_s: number; count: number }
interface Timeline extends Span { tracks: Track[]; marks: Mark[] }

interface Frame {
  time_s: number; frame_ms: Known; cpu_ms: Known; wait_ms: Known; swap_ms: Known; gpu_ms: Known;
  draws: Known; dispatches: Known; calls: Call[]; counters: Record<string, number>;
  passes: { name: string; depth: number; cpu_ms: Known; gpu_ms: Known }[];
  timed_draws: {
    call: string; target: string | null; shader: string | null; vertices: Known; gpu_ms: Known;
  }[];
  hitch: Hitch | null; idle: boolean; time_of_day: string;
}

interface TreeNode {
  name: string; module: string | null; key: string; depth: number; end: number;
  total_s: number; self_s: number;
}
interface Tree extends Span { total_s: Known; nodes: TreeNode[] }

interface Message {
  streams: number[]; text: string; count: number; gl_type: number; gl_severity: number;
  first_frame: Known; last_frame: Known; first_s: Known; last_s: Known;
}
interface Log { messages: Message[]; output: string[] }

interface Difference {
  key: string; context: string | null; group: string; label: string; unit: string;
  base: Known; new: Known; change_pct: Known; interval_pct: number[] | null; outcome: string;
  gated: boolean; minor: boolean;
}
interface Comparison {
  headline: string; outcome: string; threshold_pct: number; warnings: string[];
  differences: Difference[];
}
