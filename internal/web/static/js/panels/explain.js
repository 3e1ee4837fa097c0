// Why the selected variable has the probability that it has, and what would change it.

import { goTo, openTable } from '../actions.js';
import { evidenceOf } from '../beliefs.js';
import { choose, fault, field, fill, h, hint, meter, section } from '../dom.js';
import { ask } from '../drafts.js';
import { latest } from '../latest.js';
import { complain } from '../notices.js';
import { count, figure, parse, percent, points } from '../numbers.js';
import { state, watch } from '../store.js';

const TOP = 6;

// Each part is asked for alone, so that one that is slow or past a limit holds up no other.
const PARTS = [
  { title: 'What moved it', fields: { parts: ['findings'] }, asking: latest(), list: listFindings },
  { title: 'What to observe next', fields: { parts: ['next'], all: true }, asking: latest(), list: listCandidates },
  { title: 'Which numbers it rests on', fields: { parts: ['sensitivity'] }, asking: latest(), list: listTornado },
];
const tuning = latest();

const chosen = new Map(); // variable name -> the state to explain, if not its first
const wanted = new Map(); // variable name and state -> the probability that it should have, as typed
const costs = new Map(); // variable name -> the cost of observing it, if not 1

watch('opened', () => [chosen, wanted, costs].forEach((typed) => typed.clear()));

export const explainPanel = {
  keys: 'answer problem selected',
  leave: () => [tuning, ...PARTS.map(({ asking }) => asking)].forEach((asking) => asking.cancel()),
  render(panel) {
    const { model, findings, answer, selected } = state;
    const v = model.variables[selected];
    this.leave();
    if (!v) return fill(panel, hint('Click a variable’s name to see which findings moved it, what to observe next, and which of the model’s numbers it rests on.'));
    if (findings.has(v.name)) return fill(panel, hint(`“${v.name}” is observed, so there is nothing to explain. Select another variable.`));
    if (!answer) return fill(panel, hint(state.problem ? 'There is no answer to explain.' : 'Working…'));
    const s = Math.max(v.states.indexOf(chosen.get(v.name)), 0);
    const pickState = (name) => {
      chosen.set(v.name, name);
      this.render(panel);
    };
    const request = { ...evidenceOf(findings), target: v.name, state: v.states[s], top: TOP };
    fill(panel,
      h('div.heading', {}, h('div.item', {}, h('b.name', {}, v.name), '=', choose('State to explain', v.states.map((name) => [name, name]), v.states[s], pickState)),
        h('output', {}, percent(answer.marginals[selected][s]))),
      PARTS.map(({ title, fields, asking, list }) => {
        const body = h('div', {}, hint('Working…'));
        asking((signal) => ask(model, 'explain', { ...request, ...fields }, signal), (result) => fill(body, list(result)), (error) => fill(body, fault(error)));
        return section(title, body);
      }),
      section('What would change it', tuner(model, request)));
  },
};

function tuner(model, request) {
  const [key, body] = [JSON.stringify([request.target, request.state]), h('div')];
  const input = h('input', { type: 'text', 'data-key': 'wanted', placeholder: 'Such as 50%', value: wanted.get(key), onchange: () => tune(true) });
  function tune(typed) {
    tuning.cancel();
    wanted.set(key, input.value);
    const p = parse(input.value);
    if (input.value.trim() === '') return fill(body);
    if (!(p > 0 && p < 1)) return fill(body, fault(new Error('Give a probability between 0 and 1, such as 0.5 or 50%.')));
    fill(body, hint('Working…'));
    const show = (content) => {
      fill(body, content);
      if (typed) body.scrollIntoView({ block: 'nearest' });
    };
    tuning((signal) => ask(model, 'explain', { ...request, parts: ['sensitivity'], wanted: p }, signal), (result) => show(listChanges(result)), (error) => show(fault(error)));
  }
  tune(false);
  return [field('Wanted probability', input), body];
}

function listChanges({ tuning: { met, changes } }) {
  if (met) return hint('It has that probability already.');
  if (!changes?.length) return hint('No change to one number would bring it there.');
  return [
    changes.map(({ name, variable, value, to }) => editable(variable, name, meter(name, Math.min(value, 1), Math.min(to, 1), `${figure(value, 4)} → ${figure(to, 4)}`, to < value ? 'down' : 'up'))),
    hint('Any one of these would do. The smallest change in odds is first.'),
  ];
}

/** Lets a click on a parameter open its table, if it is a variable's. */
function editable(variable, title, content) {
  const edit = () => {
    goTo(state.model.variables.findIndex((v) => v.name === variable));
    openTable();
  };
  return variable ? h('button.plain', { type: 'button', title, onclick: edit }, content) : h('div', { title }, content);
}

const stated = (finding) => `${finding.variable} = ${finding.state}`;

function listFindings({ influence: { prior, conflict, findings } }) {
  if (!findings?.length) return hint('There are no findings yet, so this is the prior.');
  const most = Math.max(...findings.map((finding) => Math.abs(finding.effect)), 0.001);
  const oddest = findings.reduce((a, b) => (b.conflict > a.conflict ? b : a));
  return [
    findings.map((finding) => h('div', { title: `${percent(finding.without)} without it, and ${percent(finding.alone)} with it alone` },
      meter(stated(finding), 0.5, 0.5 + finding.effect / most / 2, `${points(finding.effect)} points`, finding.effect < 0 ? 'down.centred' : 'up.centred'))),
    hint(`What each finding adds to all the others. The prior is ${percent(prior)}.`),
    findings.length > 1 && (conflict > Math.log(1.05)
      ? h('p.callout', {}, h('b', {}, 'The findings conflict. '), `They are ${figure(Math.exp(conflict), 3)} times rarer together than if they were independent.`,
        findings.length > 2 && ` The others speak most against ${stated(oddest)}.`)
      : hint('The findings do not conflict.')),
  ];
}

function listCandidates({ next }) {
  const useful = (next.candidates ?? []).filter((candidate) => candidate.share > 1e-9);
  if (useful.length === 0) return hint('No further observation would change it.');
  const list = h('div');
  const worth = ({ variable, share }) => share / (costs.get(variable) ?? 1);
  const price = (variable) => ({ target }) => {
    const cost = parse(target.value);
    if (cost > 0 && cost < Infinity) costs.set(variable, cost);
    else if (target.value.trim() === '') costs.delete(variable);
    else complain(new Error('A cost must be a number above 0.'));
    setTimeout(rank); // once the focus has moved on, so that it stays where it went
  };
  // A variable that has a cost stays listed, so that the cost can be changed.
  const rank = () => fill(list, useful.toSorted((a, b) => worth(b) - worth(a)).filter(({ variable }, at) => at < TOP || costs.has(variable)).map(({ variable, share }) => {
    const label = `Cost of ${variable}`;
    return h('div.priced', {}, meter(variable, 0, share, percent(share)),
      h('input', { type: 'text', 'aria-label': label, title: label, 'data-key': label, placeholder: 'cost 1', value: costs.get(variable), onchange: price(variable) }));
  }));
  rank();
  return [list, hint('The share of the uncertainty that each is expected to remove. The most for its cost is first.')];
}

function listTornado({ probability, sensitivity: { bars, spread, relevant } }) {
  const wide = (bars ?? []).filter((bar) => bar.swing > 0);
  if (wide.length === 0) return hint('No small change to one number would move it.');
  const reach = Math.max(...wide.flatMap(({ lowered, raised }) => [lowered, raised].map((point) => Math.abs(point.probability - probability))));
  const half = (point, look) => {
    const size = (point.probability - probability) / reach / 2;
    return h(`i.${look}`, { '--from': 0.5 + Math.min(size, 0), '--size': Math.abs(size) });
  };
  return [
    wide.map(({ name, variable, value, lowered, raised }) => {
      const ends = [lowered.probability, raised.probability].sort((a, b) => a - b).map(percent).join(' – ');
      const bar = h('div.meter.centred', {}, h('span.name', {}, name), h('span.figure', {}, ends), h('span.track', {}, half(lowered, 'lowered'), half(raised, 'raised')));
      const title = `${name} = ${figure(value, 4)}\n${[lowered, raised].map((point) => `At ${figure(point.value, 4)}: ${percent(point.probability)}`).join('\n')}`;
      return editable(variable, title, bar);
    }),
    hint('With each one’s odds ', h('span.lowered', {}, 'divided'), ' and ', h('span.raised', {}, 'multiplied'), ` by ${spread}. It depends on ${count(relevant, 'number')} in all.`),
  ];
}
