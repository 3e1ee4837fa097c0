// The selected variable: its beliefs, and all that can be edited but its table.

import { goTo, openTable, remove } from '../actions.js';
import { toggleFinding } from '../beliefs.js';
import { button, choose, field, fill, h, hint, iconButton, section } from '../dom.js';
import { edit } from '../history.js';
import * as edits from '../model/edits.js';
import { sheetsOf } from '../model/sheets.js';
import { figure, percent, points } from '../numbers.js';
import { state } from '../store.js';

const MOST_CHILDREN = 50;

const beliefs = h('div.states');
let own = null; // the meaning that a field gave the model: drawing the fields again would lose the focus

// Beliefs are drawn apart from the fields, so that an answer does not disturb what is being typed.
export const nodePanel = {
  keys: 'meaning selected answer baseline findings',
  render(panel, changed) {
    const v = state.model.variables[state.selected];
    if (!changed || (changed.has('meaning') && state.meaning !== own) || changed.has('selected')) {
      fill(panel, v ? variableForm(v, state.selected) : modelForm());
    }
    own = null;
    if (v) showBeliefs(v);
  },
};

// The buttons stay while their number does, since the focus may be on its way to one.
function showBeliefs(v) {
  const observe = (s) => {
    const { name, states } = state.model.variables[state.selected];
    toggleFinding(name, states[s]);
  };
  if (beliefs.children.length !== v.states.length) {
    fill(beliefs, v.states.map((_, s) => h('button.state', { type: 'button', 'data-key': `belief ${s}`, onclick: () => observe(s) }, h('span.name'), h('small'), h('span.figure'))));
  }
  v.states.forEach((name, s) => {
    const [p, before] = [state.answer, state.baseline].map((answer) => answer?.marginals?.[state.selected]?.[s]);
    const known = p !== undefined;
    const row = Object.assign(beliefs.children[s], { title: known ? `${name}: ${figure(p, 12)}` : name, ariaPressed: String(state.findings.get(v.name) === name) });
    row.style.setProperty('--size', p ?? 0);
    [name, known && before !== undefined ? points(p - before) : '', known ? percent(p) : '–'].forEach((shown, at) => (row.children[at].textContent = shown));
  });
}

/** Makes a field whose text is applied as an edit when the user leaves it. A refused text is put back. */
function text(tag, label, value, change, attributes = {}) {
  const control = h(tag, { 'aria-label': label, 'data-key': label, spellcheck: 'false', ...(tag === 'input' && { type: 'text' }), ...attributes });
  control.value = value ?? '';
  control.addEventListener('change', () => {
    if (control.value === (value ?? '')) return;
    const previous = value;
    value = control.value;
    if (edit((model) => change(model, value))) own = state.meaning;
    else control.value = value = previous;
  });
  return control;
}

function modelForm() {
  const { model } = state;
  const kind = model.markov ? 'Markov network' : edits.isDiagram(model) ? 'Influence diagram' : 'Bayesian network';
  return [
    h('div.heading', {}, h('small', {}, kind), text('input', 'Title', model.name, (m, name) => ({ ...m, name }), { placeholder: 'Untitled' })),
    section('Notes', text('textarea', 'Notes', model.comment, (m, comment) => ({ ...m, comment }), { placeholder: 'What is this model for?' })),
    section('Getting about', h('ul.notes', {},
      h('li', {}, 'Click a state to observe it, and again to clear it.'),
      h('li', {}, 'Click a name to inspect or edit that variable.'),
      h('li', {}, 'Drag to pan, and scroll to zoom.'),
      h('li', {}, 'Press ', h('kbd', {}, '?'), ' for the keys.'))),
  ];
}

function variableForm(v, i) {
  const { model } = state;
  const set = (key) => (m, value) => edits.change(m, i, { [key]: value });
  const role = v.noisy_max ? 'Noisy-MAX variable' : v.function ? 'Deterministic variable' : { chance: 'Chance variable', decision: 'Decision', utility: 'Utility' }[v.kind];
  const parent = (j) => [j, j, i];
  const child = (j) => [j, i, j];
  const children = edits.childrenOf(model, i);
  return [
    h('div.heading', {}, h('small', {}, role), text('input', 'Name', v.name, (m, name) => edits.rename(m, i, name), { id: 'variable-name' })),
    v.kind !== 'utility' && beliefs,
    h('div.row', {}, sheetsOf(model, i).length > 0 && button('Edit table', openTable), button('Delete', remove, 'quiet.danger')),
    v.kind !== 'utility' && section('States', v.states.map((name, s) => h('div.item', {},
      text('input', `State ${s + 1}`, name, (m, to) => edits.renameState(m, i, s, to)),
      iconButton('close', `Remove state ${s + 1}`, () => edit((m) => edits.removeState(m, i, s))))),
    button('+ Add a state', () => edit((m) => edits.addState(m, i)), 'quiet')),
    !model.markov && section(v.kind === 'decision' ? 'Known when deciding' : 'Parents', v.parents.map(parent).map(arc), parentMenu(v, i)),
    children.length > 0 && section('Children', children.slice(0, MOST_CHILDREN).map(child).map(arc),
      children.length > MOST_CHILDREN && hint(`And ${figure(children.length - MOST_CHILDREN)} more.`)),
    section('About', field('Label', text('input', 'Label', v.label, set('label'))), field('Notes', text('textarea', 'Notes', v.comment, set('comment')))),
    v.cuts && hint(`Its states are bins, cut at ${v.cuts.map((cut) => figure(cut)).join('; ')}. Adding or removing a state drops the cuts.`),
  ];
}

function arc([other, from, to]) {
  const { name } = state.model.variables[other];
  return h('div.item', {}, h('button.link', { type: 'button', 'data-key': `go ${name}`, onclick: () => goTo(other) }, name),
    iconButton('close', `Remove the arc ${other === from ? 'from' : 'to'} ${name}`, () => edit((m) => edits.removeArc(m, from, to))));
}

// The menu is filled only when it is reached, since a large model has a thousand candidates.
function parentMenu(v, i) {
  const options = [[-1, '+ Add a parent']];
  const menu = choose('Add a parent', options, -1, (j) => {
    menu.selectedIndex = 0;
    if (j >= 0) edit((m) => edits.addArc(m, j, i));
  });
  menu.classList.add('quiet');
  const complete = () => {
    if (options.length > 1) return;
    state.model.variables.forEach((other, j) => j !== i && !v.parents.includes(j) && options.push([j, other.name]));
    menu.append(...options.slice(1).map(([, name]) => h('option', {}, name)));
  };
  for (const type of ['focus', 'pointerdown']) menu.addEventListener(type, complete);
  return menu;
}
