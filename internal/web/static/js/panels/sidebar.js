// The search box, the findings and the list of variables.

import { goTo } from '../actions.js';
import { clearFindings, toggleFinding } from '../beliefs.js';
import { canvas } from '../canvas/viewport.js';
import { $, fill, h, hint, iconButton, rove } from '../dom.js';
import { exponential } from '../numbers.js';
import { state, watch } from '../store.js';

const [list, search] = [$('variables'), $('search')];
const byName = new Intl.Collator(undefined, { numeric: true }).compare;
let rows = []; // by variable

function listVariables() {
  const { variables } = state.model;
  // Rows are reused: pressing on one may commit a field, and the click must still land.
  const renamed = new Set(rows.filter((row, i) => row.textContent !== variables[i]?.name));
  rows = variables.map((v, i) => {
    const row = rows[i] ?? h('button', { type: 'button', tabindex: -1, 'data-key': i, onclick: () => goTo(i) });
    return row.textContent === v.name && row.title === (v.label ?? '') && row.classList.contains(v.kind)
      ? row : Object.assign(row, { className: v.kind, title: v.label ?? '', textContent: v.name });
  });
  const sorted = [...rows.keys()].sort((a, b) => byName(variables[a].name, variables[b].name)).map((i) => rows[i]);
  // Only the rows that have changed move, since laying out ten thousand takes long.
  for (const row of [...list.children]) if (renamed.has(row) || rows[row.dataset.key] !== row) row.remove();
  sorted.reduceRight((next, row) => (row.isConnected ? row : list.insertBefore(row, next)), null);
  filter();
}

function filter() {
  const wanted = search.value.trim().toLowerCase();
  state.model.variables.forEach((v, i) => {
    rows[i].toggleAttribute('hidden', ![v.name, v.label ?? '', ...v.states].some((text) => text.toLowerCase().includes(wanted)));
  });
  $('no-match').hidden = wanted === '' || rows.some((row) => !row.hidden);
}

function markRows(changed) {
  state.model.variables.forEach((v, i) => {
    rows[i].classList.toggle('observed', state.findings.has(v.name));
    if ((rows[i].ariaCurrent === 'true') !== (i === state.selected)) rows[i].ariaCurrent = i === state.selected ? 'true' : null;
  });
  if (changed.has('selected')) requestAnimationFrame(() => rows[state.selected]?.scrollIntoView({ block: 'nearest' }));
}

function listFindings() {
  const { findings, answer, model } = state;
  const logEvidence = answer?.result.log_evidence;
  $('clear').hidden = findings.size === 0;
  fill($('findings'), findings.size === 0 ? hint('Click a state to observe it.') : [...findings].map(([name, found]) => h('div.chip', {},
    h('button', { type: 'button', title: `${name} = ${found}`, 'data-key': name, onclick: () => goTo(model.variables.findIndex((v) => v.name === name)) }, name, ' = ', h('b', {}, found)),
    iconButton('close', `Clear ${name}`, () => toggleFinding(name, found)))));
  fill($('likelihood'), findings.size > 0 && !model.markov && logEvidence !== undefined && ['P(findings)', h('b', {}, exponential(logEvidence))]);
}

// A name that is typed in full wins over one that starts so, and that over any other match.
function bestMatch() {
  const wanted = search.value.trim().toLowerCase();
  const shown = [...list.children].filter((row) => !row.hidden);
  const named = (test) => shown.find((row) => test(row.textContent.toLowerCase()));
  return named((name) => name === wanted) ?? named((name) => name.startsWith(wanted)) ?? shown[0];
}

search.addEventListener('input', filter);
search.addEventListener('keydown', (event) => {
  if (event.key === 'ArrowDown') list.querySelector('button:not([hidden])')?.focus();
  else if (event.key === 'Escape' || (event.key === 'Enter' && bestMatch())) {
    if (event.key === 'Enter') bestMatch().click();
    search.value = '';
    filter();
    canvas.focus();
  } else return;
  event.preventDefault();
});
rove(list, 'ArrowUp', 'ArrowDown');
$('clear').addEventListener('click', () => {
  clearFindings();
  canvas.focus();
});

watch('opened', () => (search.value = ''));
watch('meaning', listVariables);
watch('meaning findings selected', markRows);
watch('findings answer', listFindings);
