// Prints what Chrome's trace engine finds in a file: each thread's name and slices.
import { analyzeTrace } from '@paulirish/trace_engine/analyze-trace.mjs';

const { parsedTrace } = await analyzeTrace(process.argv[2]);
const threads = [...parsedTrace.data.Renderer.processes.values()].flatMap(owner =>
  [...owner.threads.values()]);

console.log(JSON.stringify(Object.fromEntries(threads.map(thread => [
  thread.name,
  thread.entries.filter(entry => entry.ph === 'X').map(entry => [
    entry.name, entry.dur, parsedTrace.data.Renderer.entryToNode.get(entry)?.depth,
  ]),
]))));
