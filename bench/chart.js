// Draws each row's ratio as a bar from 1×, on a logarithmic axis, with a tick at its target.
import { sectionTitle, times } from './report.js';

const WIDTH = 780;
const LINE = 20;
const PLOT = { left: 240, right: WIDTH - 80, top: 84 };
const COLORS = { win: '#2a7ab0', loss: '#d1603d', grid: '#dddddd', ink: '#222222' };

/** @param {number} x @param {number} y @param {string} words @param {string} attributes */
function text(x, y, words, attributes = '') {
  const escaped = words.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<text x="${x}" y="${y}" ${attributes}>${escaped}</text>`;
}

/** @param {number} x @param {number} y @param {number} width @param {number} height @param {string} fill */
const box = (x, y, width, height, fill) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;

/** @param {import('./report.js').Row[]} allRows @param {string} machine */
export function chart(allRows, machine) {
  const rows = allRows.filter(({ ratio }) => ratio);
  const exponents = rows.flatMap(({ ratio = 1, target = 1 }) => [ratio, target].map(Math.log2));
  const [low, high] = [
    Math.floor(Math.min(-1, ...exponents)),
    Math.ceil(Math.max(1, ...exponents)),
  ];
  /** @param {number} ratio */
  const place = (ratio) =>
    Math.round(PLOT.left + ((Math.log2(ratio) - low) / (high - low)) * (PLOT.right - PLOT.left));

  const bars = [];
  let y = PLOT.top;
  for (const [index, row] of rows.entries()) {
    const { workload, size, ratio = 1, target = 1 } = row;
    if (!index || sectionTitle(row) !== sectionTitle(rows[index - 1])) {
      bars.push(text(16, y + 18, sectionTitle(row), 'font-weight="bold"'));
      y += LINE + 4;
    }
    const [start, end] = [place(Math.min(ratio, 1)), place(Math.max(ratio, 1))];
    const hasSizes = rows.some((other) => other.workload === workload && other.size !== size);
    const label = hasSizes ? `${workload} ${size.toLocaleString('en-US')}` : workload;
    bars.push(
      text(PLOT.left - 10, y + 14, label, 'text-anchor="end"'),
      box(start, y + 3, end - start, LINE - 6, ratio >= 1 ? COLORS.win : COLORS.loss),
      box(place(target) - 1, y + 1, 2, LINE - 2, COLORS.ink),
      text(WIDTH - 16, y + 14, times(ratio), 'text-anchor="end"'),
    );
    y += LINE;
  }

  const grid = [];
  for (let exponent = low; exponent <= high; exponent++) {
    const x = place(2 ** exponent);
    grid.push(box(x, PLOT.top, 1, y - PLOT.top, COLORS.grid));
    grid.push(text(x, PLOT.top - 6, times(2 ** exponent), 'text-anchor="middle"'));
  }
  const title = rows.length
    ? 'How many times better Sheaf does than the better peer. Ticks are targets.'
    : 'No peer was measured, so there is no ratio to draw.';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + 16}"`,
    `     font-family="sans-serif" font-size="13" fill="${COLORS.ink}">`,
    box(0, 0, WIDTH, y + 16, 'white'),
    text(16, 26, title, 'font-size="16"'),
    text(16, 46, machine),
    ...grid,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
