// Two runs side by side, and what differs by more than their noise.

import { scaleTop } from "../charts/plot.js";
import { rangeParams, use, useSummary, useTimeline } from "../data.js";
import { h } from "../dom.js";
import { change, label, value } from "../format.js";
import { frameHistogram } from "../parts/frames.js";
import { numberColumn, table, textColumn } from "../parts/table.js";
import { timeAxis, trackChart, trackRow } from "../parts/tracks.js";
import { card, checkbox, filterBox, passesFilter, swatch } from "../parts/widgets.js";
import { currentSession, currentStream, state, update } from "../state.js";
import { shownRange } from "../zoom.js";

const SIDES = [{ name: "Base", color: "base" }, { name: "New", color: "accent" }];
const TAGS = new Map([["worse", "bad"], ["better", "good"]]);

let showsAll = false;

/** Each run's frames: of the stream that is most like the current one. */
function useSides() {
  const current = currentStream();
  /** @param {Stream} stream */
  const likeness = (stream) => Number(stream.info.command === current?.info.command) *
    (1 + Number(stream.context === current?.context));
  return currentSession().runs.map(({ streams, name: file }, run) => {
    const stream = streams.filter((each) => each.frames)
      .sort((a, b) => likeness(b) - likeness(a) || b.frames - a.frames).at(0)?.id;
    const track = stream === undefined ? undefined
      : useTimeline("compare", ["frames"], { range: rangeParams(run), stream })?.tracks.at(0);
    const summary = useSummary(run)?.contexts.find((context) => context.stream === stream);
    return { ...SIDES[run], run, file, stream, track, hitches: summary?.hitches,
      histogram: summary?.histogram ?? [] };
  });
}

/** @param {ReturnType<typeof useSides>} sides */
function frameCards(sides) {
  const range = shownRange();
  const top = Math.max(...sides.map(({ track }) => (track ? scaleTop(track, range) : 0)));
  return sides.some(({ stream }) => stream) && [
    card("Frame times", {}, h("div.tracks.pair", null,
      sides.map(({ name, color, run, file, stream, track, hitches }) => trackRow(name,
        track ? trackChart(name, track, range, { height: 84, color, top, hitches,
          onpick: () => update({ run, stream }) }) : h("div.track-note", null, "No frames here"),
        h("small", { title: file }, file))),
      h("div.track", null, h("div"), timeAxis(range, [], 5)))),
    card("Distribution",
      { tools: h("span.legend", null, sides.map(({ color, name }) => swatch(color, name))) },
      frameHistogram("compare", sides)),
  ];
}

/** @param {string} id @param {Difference[]} rows */
function differenceTable(id, rows) {
  /** @type {(n: number | null | undefined, row: Difference) => string} */
  const format = (n, row) => value(n, row.unit);
  return table(id, rows, [
    textColumn("Measure", (row) => row.label, "name"),
    numberColumn("Base", (row) => row.base, format),
    numberColumn("New", (row) => row.new, format),
    numberColumn("Change", (row) => row.change_pct,
      (n, row) => h("span", { class: row.outcome }, change(n))),
    numberColumn("95% interval", (row) => row.interval_pct?.[0],
      (_, row) => h("span.quiet", null, row.interval_pct?.map(change).join(" to "))),
    { title: "Outcome", by: (row) => row.outcome, cell: ({ outcome, gated }) =>
      h(TAGS.has(outcome) || (outcome === "inconclusive" && gated) ? "span.tag" : "span.quiet",
        { class: TAGS.get(outcome) }, outcome) },
  ], { limit: 15 });
}

/** @param {Difference[]} all */
function differenceCards(all) {
  const several = new Set(all.map((row) => row.context).filter(Boolean)).size > 1;
  /** @param {Difference} row */
  const title = (row) => label(row.group) + (several && row.context ? `: ${row.context}` : "");
  const rows = all.filter((row) =>
    (showsAll || state.filter || !row.minor) && passesFilter(row.label, row.key));
  return [...new Set(rows.map(title))].map((name, index) => card(name, {},
    differenceTable(`differences-${index}`, rows.filter((row) => title(row) === name))));
}

export function compareView() {
  const sides = useSides();
  /** @type {Comparison | undefined} */
  const comparison = use("compare", "compare", rangeParams(0));
  return [
    h("section.card.wide.headline", { id: "outcome" },
      h("div.verdict", null,
        h("h2", { class: comparison?.outcome }, comparison?.headline ?? "Comparing…"),
        comparison && h("p.quiet", null, "A change counts when it is beyond both the noise and " +
          `${comparison.threshold_pct}%. One run a side cannot show the noise between runs; ` +
          "gputop compare takes several.")),
      checkbox("Show small changes", showsAll, (on) => {
        showsAll = on;
        update();
      }),
      filterBox(),
      comparison?.warnings.map((text) => h("p.notice.wide", null, text))),
    frameCards(sides),
    comparison && differenceCards(comparison.differences),
  ];
}
