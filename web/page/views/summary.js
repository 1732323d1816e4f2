// The answer first: what limits the program, what looks wrong, and the figures behind that.

import { chart } from "../charts/chart.js";
import { Histogram } from "../charts/histogram.js";
import { canOpenFrame, useStreamSummary, useSummary } from "../data.js";
import { h } from "../dom.js";
import { count, ms, number, percent, plural, seconds, value } from "../format.js";
import { callCard, doubtNote, frameHistogram, gpuTitle, hitchCard,
  passCard } from "../parts/frames.js";
import { driverCard, hotspotCard, taskCard } from "../parts/hotspots.js";
import { minor, numberColumn, table } from "../parts/table.js";
import { card, code, coverage, empty, facts, propertyList, tile } from "../parts/widgets.js";
import { currentRun, currentSession, currentStream, isFollowing, isLive,
  update } from "../state.js";
import { shaderTable } from "./shaders.js";

/** So many are listed even if they are unknown. */
const MAIN_FIGURES = 5;
const LOOKS = { fault: "bad", warning: "warn", fact: "" };

/** @param {StreamSummary} frames */
function headline(frames) {
  const { verdict, frame_ms, gpu_ms, loading_hitch_count: loading } = frames;
  const worst = frames.hitches.at(0);
  const stopped = isFollowing() && (currentStream()?.ended || currentStream()?.silent_s);
  return h("section.card.wide.headline", { "aria-label": "Verdict" },
    h("div.verdict", { id: "verdict", class: verdict },
      h("h2", null, frames.verdict_label),
      h("p", null, frames.verdict_evidence),
      h("p.quiet", null, frames.verdict_advice)),
    h("div.tiles", null,
      tile("Frame rate", value(stopped ? 0 : frames.fps, "fps"),
        stopped ? `was ${value(frames.fps, "fps")}` : plural(frames.frames, "frame")),
      tile("1% low", value(frames.low_1pct_fps, "fps"),
        `0.1% low ${value(frames.low_01pct_fps, "fps")}`),
      tile("Median frame", ms(frame_ms?.p50), `p99 ${ms(frame_ms?.p99)}`),
      tile("GPU time", ms(gpu_ms?.mean), frames.gpu_ms_reliable || !gpu_ms
        ? `p99 ${ms(gpu_ms?.p99)}` : "unreliable here"),
      (frames.idle_s ?? 0) > 0 && tile("Idle", seconds(frames.idle_s),
        `${value(frames.active_fps, "fps")} when active`),
      frames.headroom_ms !== null && tile("Headroom", ms(frames.headroom_ms),
        `under ${value(frames.cap_fps, "fps")}`),
      tile("Hitches", count(frames.hitch_count - loading), loading > 0
        ? `and ${count(loading)} in start-up` : worst && `worst ${ms(worst.duration_ms)}`)));
}

/** @param {Finding} finding */
function findingItem({ level, text, advice, frame }) {
  return h("li.finding", { class: LOOKS[level] },
    canOpenFrame(frame)
      ? h("button.link", { title: "Explain this frame", onclick: () => update({ frame }) }, text)
      : text,
    h("p.quiet", null, advice));
}

/** What devices cannot tell is left to their view. @param {StreamSummary | undefined} frames
 * @param {Summary} summary */
function findingCard(frames, summary) {
  const { notices, devices, device_sources } = currentRun();
  const notes = [
    frames?.wants_cpu_samples &&
      ["To see where the CPU time goes, run it with ", code("--cpu"), "."],
    ...notices.filter(({ topic }) => topic !== "devices").map(({ text }) => text),
    !devices.length && Object.keys(device_sources).length > 0 &&
      "No GPU was found. The Devices view says why.",
  ].filter(Boolean);
  const { findings } = frames ?? summary;
  return card("Findings", { wide: true },
    !findings.length && h("p.quiet", null, "Nothing looks wrong in this range."),
    h("ul.findings", { id: "findings" }, findings.map(findingItem),
      notes.map((text) => h("li.finding.quiet", null, text))));
}

/** @param {StreamSummary} frames */
function percentileCard(frames) {
  const rows = currentSession().figures
    .map((figure) => ({ ...figure,
      stat: /** @type {Stat | null} */ (Reflect.get(frames, figure.key)) }))
    .filter(({ key, stat }, index) => index < MAIN_FIGURES ||
      (stat && (stat.max > 0 || key === "draws")));
  /** @param {keyof Stat} key @returns {import("../parts/table.js").Column<typeof rows[0]>} */
  const column = (key) =>
    numberColumn(key.replace("_", "."), ({ stat }) => stat?.[key], (n, { unit }) => value(n, unit));
  return card("Percentiles", {}, table("percentiles", rows, [
    { title: "Per frame",
      cell: ({ label, kind }) => (kind === "gpu_time" ? gpuTitle(label) : label) },
    column("mean"), minor(column("min")), column("p50"), minor(column("p95")), column("p99"),
    minor(column("p99_9")), column("max"),
  ], { fixedOrder: true, limit: rows.length }), frames.gpu_ms && doubtNote(),
  frames.display_problem &&
    h("p.footnote", null, `What reached the screen is unknown: ${frames.display_problem}`));
}

/** @param {Summary} summary @param {CpuSummary} cpu */
function cpuCards(summary, cpu) {
  const method = summary.cpu_method;
  const amounts = cpu.concurrency_s ?? [];
  const ticks = amounts.map((_, busy) => String(busy));
  return [
    card("CPU", { tools: method && h("small", null, `sampled by ${method}`) }, facts([
      ["Elapsed", seconds(cpu.elapsed_s)],
      ["CPU time", `${seconds(cpu.cpu_s)}, or ${number(cpu.mean_busy_cpus)} CPUs busy`],
      ["Threads", count(cpu.thread_count)],
      ["Waiting", seconds(cpu.wait_s)],
      ["Preempted", seconds(cpu.preempted_s)],
      ["Context switches",
        `${count(cpu.context_switches)} (${count(cpu.voluntary_switches)} voluntary)`],
      ["Instructions", number(cpu.instructions)],
      ["Cycles per instruction", number(cpu.cpi)],
      ["Frequency", value(cpu.frequency_mhz, "MHz")],
      ["System load", percent(cpu.system_busy_pct)],
    ])),
    amounts.length > 0 && card("CPUs busy at once", {}, h("div.histogram", { role: "img" },
      chart("concurrency", Histogram, { ticks,
        titles: ticks.map((busy) => `${plural(Number(busy), "CPU")} busy`),
        series: [{ color: "cpu", amounts, describe: seconds }] }))),
    hotspotCard(summary),
    driverCard(summary),
    taskCard(summary),
  ];
}

function noFrames() {
  if (!isLive()) return empty("No GL or Vulkan context appeared in this run");
  return empty("Waiting for a program", currentRun().properties.command
    ? "The program has not made a GL or Vulkan context yet."
    : ["Start one in a shell that has run ", code('eval "$(gputop env --export)"'), ", or run ",
      code("gputop --remote PROGRAM"), "."]);
}

export function summaryView() {
  const summary = useSummary();
  if (!summary) return null;
  const frames = useStreamSummary();
  return [
    coverage(summary),
    frames ? headline(frames) : !summary.cpu && !currentStream() && noFrames(),
    findingCard(frames, summary),
    frames && [
      percentileCard(frames),
      card("Frame times", {}, frameHistogram("frames",
        [{ histogram: frames.histogram, color: "accent" }])),
      hitchCard(frames), passCard(frames),
      frames.shaders.length > 0 && card("Shaders", { tools: h("small", null, "mean per frame") },
        shaderTable(frames.shaders)),
      callCard(frames),
    ],
    summary.cpu && cpuCards(summary, summary.cpu),
    card("About this run", {},
      propertyList({ ...currentStream()?.info, ...currentRun().properties,
        ...(frames?.loading_s ? { "start-up": seconds(frames.loading_s) } : {}),
        ...(frames?.probe_cost_pct == null ? {}
          : { "gputop's cost": `${number(frames.probe_cost_pct)}% of a frame` }) })),
  ];
}
