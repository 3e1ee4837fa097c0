// A utility has no marginal. A chance variable on the same parents, whose probabilities follow the utility, gives its expected value.

import { sum } from '../numbers.js';

const made = new WeakMap(); // meaning -> what gauged returns

/**
 * Gives the diagram with a gauge for each table of utilities, and a function from that
 * diagram's marginals by name to each utility's expected value. A product has none.
 */
export function gauged(model) {
  if (!made.has(model.meaning)) made.set(model.meaning, withGauges(model));
  return made.get(model.meaning);
}

function withGauges(model) {
  const names = new Set(model.variables.map((v) => v.name));
  const gauges = new Map(); // by the utility's index
  model.variables.forEach((v, i) => {
    if (v.kind !== 'utility' || !v.table) return;
    let name = `gauge ${i}`;
    while (names.has(name)) name += '’';
    const scale = v.table.reduce((most, x) => Math.max(most, Math.abs(x)), 0) || 1;
    const table = v.table.flatMap((x) => [Math.max(x, 0) / scale, Math.max(-x, 0) / scale, 1 - Math.abs(x) / scale]);
    gauges.set(i, { scale, variable: { name, kind: 'chance', states: ['gain', 'loss', 'rest'], parents: v.parents, table } });
  });

  function read(marginals) {
    const known = new Map();
    const net = (terms) => (Math.abs(sum(terms)) < 1e-12 * sum(terms.map(Math.abs)) ? 0 : sum(terms)); // all but rounding may cancel
    const find = (i) => {
      const { parents, combination } = model.variables[i];
      if (combination) return combination.product ? NaN : net(parents.map((j, at) => (combination.weights?.[at] ?? 1) * worth(j)));
      if (!gauges.has(i)) return NaN;
      const { scale, variable } = gauges.get(i);
      const { gain, loss } = marginals.get(variable.name);
      return scale * net([gain, -loss]);
    };
    const worth = (i) => known.get(i) ?? known.set(i, find(i)).get(i);
    return model.variables.map((_, i) => (Number.isNaN(worth(i)) ? undefined : worth(i)));
  }

  const variables = model.variables.concat([...gauges.values()].map((gauge) => gauge.variable));
  return { model: { ...model, variables, placed: false, meaning: {} }, read };
}
