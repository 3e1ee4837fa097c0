// One variable's card. Detail drops away as the view draws back, which keeps a thousand of them quick.

import { figure, largest, percent } from '../numbers.js';
import { CHART, HEAD, LEGIBLE, PAD, ROW, hasRows, stateBox } from './geometry.js';

const RADIUS = 8;
const NEAR = 0.6; // below this scale, type is set larger and says less

/**
 * Paints a card. Its look has p and baseline (a probability for each state), values (an expected
 * utility for each option), worth (a utility's expected value), found and hovered (states, or -1), selected and impossible.
 */
export function paintCard(pen, v, look) {
  const { x, y, w, h } = v.box;
  const [left, top] = [x - w / 2, y - h / 2];
  const tone = look.found >= 0 ? (look.impossible ? 'bad' : 'finding') : v.kind;
  const plain = tone === 'chance';
  if (pen.scale < 0.07) return pen.rectangle(left, top, w, h, look.selected ? 'text' : plain ? 'accent' : tone);
  pen.rectangle(left, top, w, h, 'card', RADIUS);
  pen.rectangle(left, top, w, HEAD, plain ? 'chance' : `${tone}-soft`, [RADIUS, RADIUS, 0, 0]);
  if (pen.scale >= 0.22) paintTitle(pen, v, left, top, tone);

  const colour = look.found >= 0 ? 'finding-bar' : v.kind === 'decision' ? 'decision-bar' : 'bar';
  if (v.kind === 'utility') paintUtility(pen, v, left, top, look.worth);
  else if (hasRows(v)) v.states.forEach((_, s) => paintRow(pen, v, s, look, colour));
  else paintColumns(pen, v, look, colour);

  if (look.selected) pen.outline(v.box, 'accent', 2, RADIUS);
  else pen.outline(v.box, plain ? 'line' : tone, 1, RADIUS);
}

function paintTitle(pen, v, left, top, tone) {
  const near = pen.scale >= NEAR;
  const tag = near && v.kind !== 'chance' ? v.kind : '';
  pen.text(v.name, left + PAD, top + HEAD / 2 + 1, v.box.w - 2 * PAD - (tag ? 46 : 0), 'text', { size: near ? 13.5 : 19, weight: 600 });
  if (tag) pen.text(tag, left + v.box.w - PAD, top + HEAD / 2 + 1, Infinity, tone, { size: 10, weight: 600, align: 'right' });
}

function paintRow(pen, v, s, { p, baseline, values, found, hovered }, colour) {
  const { x, y, w } = stateBox(v, s);
  const [left, top, full, height] = [x - w / 2 + 5, y - ROW / 2 + 1.5, w - 10, ROW - 3];
  const near = pen.scale >= LEGIBLE;
  const size = pen.scale >= NEAR ? 12 : 16;
  if (pen.scale >= 0.22) pen.rectangle(left, top, full, height, 'track', 3);
  if (p?.[s] * full * pen.scale > 0.2) pen.rectangle(left, top, full * p[s], height, colour, 3);
  if (baseline) pen.rectangle(left + (full - 2) * baseline[s], near ? top + height - 4 : top, Math.max(2.5, 1.5 / pen.scale), near ? 6 : height, 'fall');
  if (s === hovered) pen.outline({ x, y, w: full, h: height }, 'accent', 1, 3);
  if (!near) return;
  const weight = s === found || (values && p?.[s] > 0.5) ? 650 : 400;
  const shown = values ? (values[s] === null ? 'barred' : `EU ${figure(values[s], 4)}`) : p ? percent(p[s]) : '–';
  pen.text(v.states[s], left + 5, y + 0.5, full - size * (values ? 6.6 : 4.8), 'text', { weight, size });
  pen.text(shown, left + full - 5, y + 0.5, Infinity, 'text', { weight, size, align: 'right' });
}

// Many states are a histogram, with the likeliest or the one pointed at named below it.
function paintColumns(pen, v, { p, baseline, found, hovered }, colour) {
  const peak = Math.max(p?.[largest(p)] ?? 1, baseline?.[largest(baseline)] ?? 0);
  v.states.forEach((_, s) => {
    const { x, y, w } = stateBox(v, s);
    const [left, bottom, width, room] = [x - w * 0.45, y + CHART / 2, w * 0.9, CHART - 4];
    if (pen.scale >= 0.22) pen.rectangle(left, bottom - room, width, room, s === hovered ? 'accent-soft' : 'track');
    if (p?.[s] > 0.002) pen.rectangle(left, bottom - (room * p[s]) / peak, width, (room * p[s]) / peak, colour);
    if (baseline) pen.rectangle(left, bottom - (room * baseline[s]) / peak - 1, width, 2, 'fall');
  });
  const s = [hovered, found, p ? largest(p) : -1].find((at) => at >= 0);
  if (pen.scale < LEGIBLE || s === undefined) return;
  const { x, y, w, h } = v.box;
  const line = y + h / 2 - 4 - ROW / 2;
  pen.text(v.states[s], x - w / 2 + PAD, line, w - 70, 'text');
  pen.text(p ? percent(p[s]) : '–', x + w / 2 - PAD, line, Infinity, 'text', { align: 'right' });
}

function paintUtility(pen, v, left, top, worth) {
  if (pen.scale < LEGIBLE) return;
  const [line, product] = [top + HEAD + 4 + ROW / 2, v.combination?.product];
  pen.text(product ? 'product of its parents' : 'expected', left + PAD, line, v.box.w - 2 * PAD, 'muted');
  if (!product) pen.text(worth === undefined ? '–' : figure(worth, 4), left + v.box.w - PAD, line, Infinity, 'text', { weight: 650, align: 'right' });
}
