format: 1
kind: markov-network
variables:
  a: {states: [0, 1]}
  b: {states: [low, mid, high], cuts: [0, 10]}
factors:
  - scope: [b, a]
    table:
      mid: [1e300, 0]
    default: [1, 2]
  - {scope: [a], table: [3, 1e-300]}
  - {scope: [], table: 4}
