// Keeps the answer, and the baseline that it is compared with, in step with the model and the findings.

import { ask } from './drafts.js';
import { latest } from './latest.js';
import { isDiagram } from './model/edits.js';
import { applicable } from './model/findings.js';
import { gauged } from './model/gauges.js';
import { state, update, watch } from './store.js';

const PATIENCE = 250; // milliseconds for which the last answer may stay up while the next is awaited

export const PRIOR = { name: 'the prior', findings: new Map() };

export const evidenceOf = (findings) => ({ evidence: Object.fromEntries(findings) });

/** Sets a finding, or clears it if it is set already. */
export function toggleFinding(name, found) {
  const findings = new Map(state.findings);
  const was = findings.get(name);
  findings.delete(name); // so that the newest is last
  update({ findings: was === found ? findings : findings.set(name, found) });
}

export const clearFindings = () => update({ findings: new Map() });

async function believe(model, findings, signal) {
  const diagram = isDiagram(model) && gauged(model);
  const result = await (diagram
    ? ask(diagram.model, 'decide', { ...evidenceOf(findings), marginals: true }, signal)
    : ask(model, 'infer', evidenceOf(findings), signal));
  const inOrder = (v, byState) => byState && v.states.map((s) => byState[s]);
  const [marginals, policies] = [new Map(Object.entries(result.marginals ?? {})), new Map(result.policies?.map((p) => [p.decision, p]))];
  // An option has one expected utility only where the decision faces one situation.
  const valuesOf = (policy) => (policy?.situations === 1 && policy.total ? policy.rows[0].values : undefined);
  return {
    result,
    marginals: model.variables.map((v) => inOrder(v, marginals.get(v.name))),
    values: model.variables.map((v) => inOrder(v, valuesOf(policies.get(v.name)))),
    worth: diagram ? diagram.read(marginals) : [],
  };
}

const [askAnswer, askBaseline] = [latest(), latest()];
let timer;

function refreshAnswer() {
  const { model, findings } = state;
  const settle = (answer, problem) => {
    clearTimeout(timer);
    update({ answer, problem, stale: false });
  };
  askAnswer.cancel();
  clearTimeout(timer);
  if (!model?.variables.length) return settle(null, null);
  timer = setTimeout(() => update({ answer: null, problem: null, stale: true }), PATIENCE);
  askAnswer((signal) => believe(model, findings, signal), (answer) => settle(answer, null), (error) => settle(null, error));
}

function refreshBaseline() {
  const { model, against } = state;
  askBaseline.cancel();
  update({ baseline: null });
  if (!against || !model?.variables.length) return;
  askBaseline((signal) => believe(model, applicable(against.findings, model), signal),
    (baseline) => update({ baseline }), (error) => update({ baseline: { error } }));
}

export function retry() {
  refreshAnswer();
  refreshBaseline();
}

watch('meaning findings', refreshAnswer);
watch('meaning against', refreshBaseline);
