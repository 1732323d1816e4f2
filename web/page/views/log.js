// What the driver and the program said.

import { canOpenFrame, use } from "../data.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { numberColumn, table, textColumn } from "../parts/table.js";
import { card, code, filterBox, notices, passesFilter } from "../parts/widgets.js";
import { currentRun, currentStream, state, update } from "../state.js";

// The values of GL_DEBUG_SEVERITY_* and GL_DEBUG_TYPE_*.
const SEVERITIES = new Map([[0x9146, "high"], [0x9147, "medium"], [0x9148, "low"]]);
const FIRST_TYPE = 0x824c;
const TYPES = ["error", "deprecated", "undefined", "portability", "performance"];

/** @param {Message} message */
function isShown({ text, first_s, last_s }) {
  const { zoom } = state;
  return passesFilter(text) &&
    (!zoom || ((last_s ?? Infinity) >= zoom.from_s && (first_s ?? -Infinity) < zoom.to_s));
}

/** @param {Message[]} messages */
function messageTable(messages) {
  return table("messages", messages, [
    textColumn("Severity", (row) => SEVERITIES.get(row.gl_severity) ?? "note"),
    textColumn("Type", (row) => TYPES[row.gl_type - FIRST_TYPE] ?? "other"),
    numberColumn(state.zoom ? "Times in the whole run" : "Times", (row) => row.count, count),
    numberColumn("First frame", (row) => row.first_frame, count),
    numberColumn("Last frame", (row) => row.last_frame, count),
    textColumn("Message", (row) => row.text, "words"),
  ], { limit: 100, onpick: (row) => update({ frame: row.last_frame }),
    pickable: (row) => canOpenFrame(row.last_frame) });
}

export function logView() {
  /** @type {Log | undefined} */
  const log = use(`log ${state.run}`, "log", { run: state.run });
  if (!log) return null;
  const all = log.messages.filter(({ streams }) => streams.includes(currentStream()?.id ?? 0));
  const messages = all.filter(isShown);
  const asked = currentRun().properties.options?.includes("--debug-context");
  return [
    card("Driver messages", { wide: true, tools: filterBox() }, messages.length
      ? messageTable(messages)
      : h("p.quiet", null, "None here. ", !all.length && !asked &&
        [code("--debug-context"), " asks the driver for its errors and performance warnings."])),
    notices("messages"),
    log.output.length > 0 && card("The program's output", { wide: true },
      h("pre", null, log.output.filter((line) => passesFilter(line)).join("\n"))),
  ];
}
