// The scene of the model itself. A scene has boxes, paint(pen, view) and describe(index).

import { figure, percent } from '../numbers.js';
import { state } from '../store.js';
import { linksOf } from './arrange.js';
import { paintCard } from './card.js';
import { bounds, overlaps, straight } from './geometry.js';

/** Where the pointer is: its point in the scene, and the box, the variable and the state beneath it, or -1. */
export const pointer = { at: null, box: -1, variable: -1, state: -1 };

export function networkScene(model) {
  const boxes = model.variables.map((v) => v.box);
  const links = linksOf(model).map(([from, to]) => {
    const route = model.routes.get(boxes[from])?.get(boxes[to]) ?? straight(boxes[from], boxes[to]);
    return { from, to, route, extent: bounds(route), informs: model.variables[to].kind === 'decision' };
  });

  function paintLinks(pen, view) {
    const visible = links.filter((link) => overlaps(link.extent, view));
    for (const selected of [false, true]) {
      for (const dashed of [false, true]) {
        const group = visible.filter((link) => link.informs === dashed && (link.from === state.selected || link.to === state.selected) === selected);
        pen.routes(group.map((link) => link.route), selected ? 'accent' : 'edge', selected ? 2 : 1.3, { arrows: !model.markov, dashed });
      }
    }
  }

  return {
    model,
    boxes,
    paint(pen, view) {
      paintLinks(pen, view);
      model.variables.forEach((v, i) => {
        if (!overlaps(v.box, view)) return;
        paintCard(pen, v, {
          ...beliefIn(i),
          found: v.states.indexOf(state.findings.get(v.name)),
          hovered: pointer.variable === i && !state.linking ? pointer.state : -1,
          selected: i === state.selected || (state.linking && i === pointer.variable),
          impossible: state.problem?.conflict?.includes(`${v.name}=${state.findings.get(v.name)}`),
        });
      });
      if (state.linking && pointer.at && pointer.variable !== state.selected) {
        const end = boxes[pointer.variable] ?? { ...pointer.at, w: 0, h: 0 };
        pen.routes([straight(boxes[state.selected], end)], 'accent', 2, { arrows: true, dashed: true });
      }
    },
    describe(i) {
      const { name, kind, states } = model.variables[i];
      const { p, worth } = beliefIn(i);
      const listed = worth !== undefined ? `expected ${figure(worth)}` : states.slice(0, 10).map((s, at) => `${s}${p ? ` ${percent(p[at])}` : ''}`).join(', ');
      return `${name}${kind === 'chance' ? '' : ` (${kind})`}${state.findings.has(name) ? ', observed' : ''}${listed && `: ${listed}`}`;
    },
  };
}

function beliefIn(i) {
  return { p: state.answer?.marginals[i], values: state.answer?.values[i], worth: state.answer?.worth[i], baseline: state.baseline?.marginals?.[i] };
}
