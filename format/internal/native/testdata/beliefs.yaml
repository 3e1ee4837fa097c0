format: 1
kind: belief-functions
variables:
  a: {states: [x, y, all]}
  b: {states: [yes, no]}
masses:
  - scope: [a]
    focal:
      - {set: [all, x], mass: 1/4}
      - {set: all, mass: 0.75}
  - comment: Two variables
    scope: [b, a]
    focal:
      - {set: {a: [x, y], b: no}, mass: 0.5}
      - {set: [{b: yes}, {a: y, b: no}], mass: 0.5}
