// Turns samples into rows with ratios and targets, and rows into Markdown tables.

/**
 * @typedef {{total: number, caller?: number, process?: number, own?: number}} Figures
 * @typedef {{language: string, suite: string, workload: string, size: number, unit: string}} Key
 * @typedef {Key & Figures & {program: string}} Sample
 *
 * @typedef {object} Comparison
 * @property {Record<string, Figures>} figures each program's medians
 * @property {number} [ratio] the better peer's total over ours
 * @property {number} [callerRatio]
 * @property {string} [peer] the better one
 * @property {number} [target] for `ratio`
 * @property {number} [callerTarget]
 * @property {boolean} [met]
 *
 * @typedef {Key & Comparison} Row
 */

/** The ratio for total, then any for caller. @type {Record<string, Record<string, number[]>>} */
const TARGETS = {
  c: {
    rebind: [3],
    offsets: [2.5],
    material: [3],
    churn: [8],
    update: [15],
    fanout: [1.8],
    chain: [1.15, 1.5],
    submits: [1.25, 2],
    roundtrip: [1.1],
    'shader-modules': [4],
    'create-buffer': [2],
  },
  node: { rebind: [8], churn: [8], update: [10], roundtrip: [1.5] },
};
const LEAST_TARGET = 0.95;
// For a wide row on which the better peer spends most of its time in its own code.
const ROOMY_TARGET = 2;
const STARTUP_OVER_FLOOR = 1.05;

const PEERS = ['dawn', 'wgpu-native'];
/** @type {Record<string, string>} */
const TITLES = {
  sheaf: 'Sheaf',
  dawn: 'Dawn',
  'wgpu-native': 'wgpu-native',
  vulkan: 'Vulkan floor',
};

/** @template T @param {T[]} items @param {(item: T) => string} key */
function groupBy(items, key) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) groups.set(key(item), [...(groups.get(key(item)) ?? []), item]);
  return [...groups];
}

/** @param {Sample[]} samples @param {keyof Figures} field */
function median(samples, field) {
  const values = samples.flatMap((sample) => sample[field] ?? []).sort((a, b) => a - b);
  return values.at(values.length >> 1);
}

/** Memory can fall to nothing, hence the floor of 1. @param {Record<string, Figures>} figures @param {keyof Figures} field */
function peerRatio(figures, field) {
  const ours = figures.sheaf?.[field];
  const theirs = PEERS.flatMap((peer) => figures[peer]?.[field] ?? []);
  if (ours === undefined || !theirs.length) return undefined;
  return Math.max(Math.min(...theirs), 1) / Math.max(ours, 1);
}

/** @param {Sample[]} samples of one workload and size @returns {Row} */
function rowFrom(samples) {
  const { language, suite, workload, size, unit } = samples[0];
  /** @type {Record<string, Figures>} */
  const figures = {};
  for (const [program, runs] of groupBy(samples, (sample) => sample.program)) {
    figures[program] = {
      total: median(runs, 'total') ?? NaN,
      caller: median(runs, 'caller'),
      process: median(runs, 'process'),
      own: median(runs, 'own'),
    };
  }
  const row = { language, suite, workload, size, unit, figures };
  const [ratio, callerRatio] = [peerRatio(figures, 'total'), peerRatio(figures, 'caller')];
  if (ratio === undefined) return row;

  const [peer] = PEERS.filter((name) => figures[name]).sort(
    (a, b) => figures[a].total - figures[b].total,
  );
  const usual = (figures[peer].own ?? 0) > 0.5 ? ROOMY_TARGET : LEAST_TARGET;
  // Startup's target is set by the floor. It is restated here as a ratio to the peer.
  const [target, callerTarget] =
    workload === 'startup' && figures.vulkan
      ? [(ratio * figures.sheaf.total) / (figures.vulkan.total * STARTUP_OVER_FLOOR)]
      : (TARGETS[language][workload] ?? [usual]);
  const met = ratio >= target && (callerRatio ?? 0) >= (callerTarget ?? 0);
  return { ...row, ratio, callerRatio, peer, target, callerTarget, met };
}

/**
 * Whether the row's target depends on where this program spends its time.
 * @param {Row} row @param {{language: string, name: string}} program
 */
export function rowNeedsProfile(row, { language, name }) {
  const { suite, unit, peer, figures, ratio = Infinity } = row;
  if (row.language !== language || peer !== name || suite !== 'wide' || unit !== 'ns') return false;
  // Its own code is part of its caller's time.
  return ratio < ROOMY_TARGET && (figures[name].caller ?? 0) > figures[name].total / 2;
}

/** Rows come grouped by language and suite. @param {Sample[]} samples */
export function summarize(samples) {
  return groupBy(samples, sectionTitle).flatMap(([, section]) =>
    groupBy(section, ({ workload, size }) => `${workload}/${size}`).map(([, own]) => rowFrom(own)),
  );
}

/** @param {Key} key */
export function sectionTitle({ language, suite }) {
  return `${language === 'c' ? 'C' : 'Node'}, ${suite}`;
}

/** @param {number} value */
const round = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });

/** @param {number} value */
export const times = (value) => `${round(value)}×`;

/** @param {string} first @param {number | undefined} second @param {(value: number) => string} format */
const withCaller = (first, second, format) => (second ? `${first} (${format(second)})` : first);

/** @param {Row} row @param {string[]} programs */
function cells(
  { workload, size, unit, figures, ratio, callerRatio, peer = '', target, callerTarget, met },
  programs,
) {
  const least = Math.min(...Object.values(figures).map(({ total }) => total));
  const step = least >= 1e7 ? 2 : least >= 1e4 ? 1 : 0;
  const units = unit === 'ns' ? ['ns', 'µs', 'ms'] : [unit, 'kB', 'MB'];
  /** @param {number} value */
  const scaled = (value) => round(value / 1000 ** step);
  const process = figures.sheaf?.process;
  const share = figures[peer]?.own;
  return [
    workload,
    size.toLocaleString('en-US'),
    units[step] + (workload === 'shader-modules' ? '/byte' : ''),
    ...programs
      .map((program) => figures[program])
      .map((own) => (own ? withCaller(scaled(own.total), own.caller, scaled) : '')),
    process ? scaled(process) : '',
    ratio ? withCaller(times(ratio), callerRatio, times) : '',
    share === undefined ? '' : `${Math.round(share * 100)}%`,
    target ? withCaller(times(target), callerTarget, times) : '',
    met === undefined ? '' : met ? 'yes' : 'NO',
  ];
}

/** Columns are padded, and empty ones dropped. @param {string[][]} lines the first is the heading */
function markdownTable(lines) {
  const columns = [...lines[0].keys()]
    .filter((column) => lines.slice(1).some((line) => line[column]))
    .map((column) => {
      const width = Math.max(...lines.map((line) => line[column].length));
      const [heading, ...body] = lines.map((line) =>
        column ? line[column].padStart(width) : line[column].padEnd(width),
      );
      return [heading, (column ? ':' : '').padStart(width, '-'), ...body];
    });
  return columns[0]
    .map((_, line) => `| ${columns.map((column) => column[line]).join(' | ')} |`)
    .join('\n');
}

/** @param {Row[]} rows */
export function tables(rows) {
  const programs = Object.keys(TITLES);
  const heading = [
    'workload',
    'size',
    'unit',
    ...Object.values(TITLES),
    'Sheaf CPU',
    'ratio',
    'own code',
    'target',
    'met',
  ];
  return [
    "Each operation's total (caller). Sheaf CPU is the whole process's. Ratios are to the better peer.",
    ...groupBy(rows, sectionTitle).map(
      ([title, section]) =>
        `### ${title}\n\n${markdownTable([heading, ...section.map((row) => cells(row, programs))])}`,
    ),
  ].join('\n\n');
}
