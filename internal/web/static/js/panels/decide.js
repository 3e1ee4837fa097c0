// An influence diagram's solution: what each option is worth, the policies, and the value of information.

import { evidenceOf } from '../beliefs.js';
import { fault, fill, h, hint, meter, section } from '../dom.js';
import { ask } from '../drafts.js';
import { latest } from '../latest.js';
import { count, figure } from '../numbers.js';
import { state } from '../store.js';

const valuing = latest();

export const decidePanel = {
  keys: 'answer problem',
  leave: valuing.cancel,
  render(panel) {
    const { model, findings, answer } = state;
    valuing.cancel();
    if (!answer) return fill(panel, hint(state.problem ? 'The diagram has no solution as it stands.' : 'Solving…'));
    const { expected_utility: worth, exact, memory, policies } = answer.result;
    const information = h('div', {}, hint('Working…'));
    fill(panel,
      h('div.heading', {}, h('small', {}, `Expected utility of ${exact ? 'the' : 'a locally'} best strategy${memory === 'limited' ? ', with limited memory' : ''}`), h('output', {}, figure(worth))),
      policies.map((policy) => section(['Decide ', h('span.own', {}, policy.decision)], describe(policy))),
      policies.length ? section('Value of information', information) : hint('No decision is left to take.'));
    if (!policies.length) return;
    valuing((signal) => ask(model, 'decide', { ...evidenceOf(findings), information: true, max_listed: 1 }, signal),
      (result) => fill(information, listInformation(result.information)), (error) => fill(information, fault(error)));
  },
};

function describe(policy) {
  const { states: options } = state.model.variables.find((v) => v.name === policy.decision);
  const partial = policy.rows && !policy.total && hint('These figures count only the utilities that this decision can affect.');
  if (policy.rows?.length === 1 && policy.rows[0].values) return [listOptions(options, policy.rows[0]), partial];
  if (policy.rows) return [policyTable(policy, options), partial, policy.followed && hint('Situations that the strategy never leads to are left out.')];
  if (policy.rules) {
    return h('ol.notes', {}, policy.rules.map(({ when, choose }) => {
      const conditions = Object.entries(when).map((pair) => pair.join(' = ')).join(' and ');
      return h('li', {}, conditions ? `If ${conditions}: ` : 'Otherwise: ', h('b', {}, choose));
    }));
  }
  return [hint(`${count(policy.situations, 'situation')} are too many to list. Set findings to narrow them. Each option is best in:`),
    options.map((option) => meter(option, 0, policy.counts[option] / policy.situations, figure(policy.counts[option])))];
}

const isBest = (row, option) => option === row.choose || row.ties?.includes(option);

function listOptions(options, row) {
  const values = options.map((option) => row.values[option]);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const share = (x) => (x - low) / (high - low || 1);
  return options.map((option, i) => meter([option, isBest(row, option) && h('span.badge', {}, 'best')], share(0), share(values[i] ?? 0),
    values[i] === null ? 'not allowed' : figure(values[i]), isBest(row, option) ? 'best' : 'other'));
}

function policyTable({ given, rows }, options) {
  const cell = (row, option) => {
    const value = row.values?.[option];
    const shown = value === undefined ? (isBest(row, option) ? '✓' : '') : value === null ? '–' : figure(value, 4);
    return h(`td.${isBest(row, option) ? 'best' : ''}`, {}, isBest(row, option) ? h('strong', { title: 'best' }, shown) : shown);
  };
  return [h('div.policy', { tabindex: 0 }, h('table', {},
    h('thead', {}, h('tr', {}, given.map((name) => h('th', { scope: 'col' }, name)), options.map((option) => h('th.own', { scope: 'col' }, option)))),
    h('tbody', {}, rows.map((row) => h('tr', {}, given.map((name) => h('th', { scope: 'row' }, row.when[name])), options.map((option) => cell(row, option))))))),
  hint('Each option’s expected utility in each situation, with the best marked.')];
}

function listInformation(observations) {
  if (!observations?.length) return hint('Nothing is left that could be observed before a decision.');
  const most = observations.reduce((best, o) => Math.max(best, o.value), 0) || 1;
  return [
    observations.map((o) => meter([o.variable, h('small', {}, ` before ${o.before}`)], 0, o.value / most, `${o.exact ? '' : 'about '}${figure(o.value, 4)}`)),
    hint('The gain in expected utility from knowing a variable for certain.'),
  ];
}
