// The answer first: what limits the program, what looks wrong, and the figures behind that.

import { chart } from "../charts/chart.js";
import { Histogram } from "../charts/histogram.js";
import { useStreamSummary, useSummary } from "../data.js";
import { h } from "../dom.js";
import { count, ms, number, percent, plural, seconds, value } from "../format.js";
import { callCard, frameHistogram, hitchCard, passCard } from "../parts/frames.js";
import { hotspotCard, taskCard } from "../parts/hotspots.js";
import { numberColumn, table } from "../parts/table.js";
import { card, code, coverage, empty, facts, propertyList, tile } from "../parts/widgets.js";
import { currentRun, currentSession, currentStream, isLive, update } from "../state.js";

/** @param {StreamSummary} frames */
function headline(frames) {
  const { verdict, frame_ms, gpu_ms } = frames;
  return h("section.card.wide.headline", { "aria-label": "Verdict" },
    h("div.verdict", { id: "verdict", class: verdict },
      h("h2", null, currentSession().verdict_labels[verdict]),
      h("p", null, frames.verdict_evidence),
      h("p.quiet", null, frames.verdict_advice)),
    h("div.tiles", null,
      tile("Frame rate", value(frames.fps, "fps"), plural(frames.frames, "frame")),
      tile("1% low", value(frames.low_1pct_fps, "fps"), "the slowest 1%"),
      tile("Median frame", ms(frame_ms?.p50), `p99 ${ms(frame_ms?.p99)}`),
      tile("GPU time", ms(gpu_ms?.mean), frames.gpu_ms_reliable || !gpu_ms
        ? `p99 ${ms(gpu_ms?.p99)}` : "unreliable: software"),
      tile("Hitches", count(frames.hitch_count),
        frames.hitches.length > 0 && `worst ${ms(frames.hitches[0].frame_ms)}`)));
}

/** @param {string} level @param {string} text @param {string} [advice] @param {Hitch} [hitch] */
function finding(level, text, advice, hitch) {
  return h("li.finding", { class: level }, h(advice ? "strong" : "span", null, text),
    hitch && h("button.link", { title: "Explain this frame",
      onclick: () => update({ frame: hitch.frame }) }, hitch.description),
    h("p.quiet", null, advice));
}

/** @param {StreamSummary} frames */
function frameFindings({ hitches_by_cause, hitches, lost, experiments }) {
  const altered = experiments.filter((each) => each.scissor || each.no_vsync);
  /** @param {string} cause */
  const worst = (cause) => hitches.find((hitch) => hitch.cause === cause);
  return [
    ...Object.entries(hitches_by_cause).filter(([, n]) => n)
      .sort(([a], [b]) => (worst(b)?.frame_ms ?? 0) - (worst(a)?.frame_ms ?? 0))
      .map(([cause, n]) => finding("bad", plural(n, `${cause} hitch`, `${cause} hitches`),
        currentSession().cause_advice[cause], worst(cause))),
    ...(lost ? [finding("warn", `${plural(lost, "frame")} never reached gputop`,
      "They count as frames, but their times are unknown.")] : []),
    ...(altered.length ? [finding("warn", "An experiment altered some of these frames",
      "The Experiments view tells them apart.")] : []),
  ];
}

/** @param {StreamSummary | undefined} frames @param {Summary["cpu"]} cpu */
function findingCard(frames, cpu) {
  const items = [
    ...(frames ? frameFindings(frames) : []),
    ...(cpu?.findings ?? []).map(({ evidence, advice }) => finding("warn", evidence, advice)),
    ...currentRun().notices.map(({ text }) => finding("info", text)),
  ];
  return card("Findings", { wide: true }, items.length ? h("ul.findings", { id: "findings" }, items)
    : h("p.quiet", null, "Nothing looks wrong in this range."));
}

/** @param {StreamSummary} frames */
function percentileCard(frames) {
  /** @type {[string, Stat | null, string][]} */
  const rows = [["Frame", frames.frame_ms, "ms"], ["CPU", frames.cpu_ms, "ms"],
    ["Wait", frames.wait_ms, "ms"], ["Swap", frames.swap_ms, "ms"], ["GPU", frames.gpu_ms, "ms"],
    ["Draws", frames.draws, ""]];
  const keys = /** @type {const} */ (["mean", "min", "p50", "p95", "p99", "max"]);
  return card("Percentiles", {}, table("percentiles", rows, [
    { title: "Per frame", cell: ([name]) => name },
    ...keys.map((key) => numberColumn(key, (/** @type {typeof rows[0]} */ [, stat]) => stat?.[key],
      (n, [, , unit]) => value(n, unit))),
  ], { fixedOrder: true }));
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
    taskCard(summary),
  ];
}

function noFrames() {
  if (!isLive()) return empty("No GL context appeared in this run");
  return empty("Waiting for a GL program", currentRun().properties.command
    ? "The program has not made a GL context yet."
    : ["Start one in a shell that has run ", code('eval "export $(gputop env)"'), ", or run ",
      code("gputop --remote PROGRAM"), "."]);
}

export function summaryView() {
  const summary = useSummary();
  if (!summary) return null;
  const frames = useStreamSummary();
  return [
    coverage(summary),
    frames ? headline(frames) : !summary.cpu && !currentStream() && noFrames(),
    findingCard(frames, summary.cpu),
    frames && [
      percentileCard(frames),
      card("Frame times", {}, frameHistogram("frames",
        [{ histogram: frames.histogram, color: "accent" }])),
      hitchCard(frames), passCard(frames), callCard(frames),
    ],
    summary.cpu && cpuCards(summary, summary.cpu),
    card("About this run", {},
      propertyList({ ...currentStream()?.info, ...currentRun().properties })),
  ];
}
