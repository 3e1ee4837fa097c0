format: 1
name: Everything directed
comment: |
  Two
  lines
decision_order: [test, act]
memory: limited
previous: {level: level before}
variables:
  level before:
    states: &levels [1.0, 01, null]
    table: uniform
  level:
    label: "Level: now"
    comment: Measured
    position: [10, -2.5]
    states: *levels
    cuts: [0.5, 1e3]
    parents: [level before]
    table:
      null: {null: 3/4, 1.0: 1/4}
      1.0: [.5, 0.5, 0]
    default: [0, 1, 0]
    counts: {01: 12.5, 1.0: 4}
  test:
    kind: decision
    states: [yes, no]
  alarm:
    states: [off, on]
    noisy_max:
      strongest: on
      leak: 0.125
      causes:
        level: {01: 0.5, null: [0.25, 0.75]}
        test: {}
  pain:
    states: [bad, mild, none]
    noisy_max: {strongest: bad, causes: {alarm: {on: {mild: 1}}}}
  both:
    states: [true, false]
    parents: [alarm, test]
    function:
      alarm=on: {yes: true}
    default: false
  act:
    kind: decision
    states: [stop, go]
    parents: [both]
    allowed: {true: [stop]}
  fee: {kind: utility, table: -1}
  gain:
    kind: utility
    parents: [act, test]
    table:
      go: {test=no: 7, test=yes: 5}
    default: 0
  plain: {kind: utility, sum: [fee, gain]}
  weighted: {kind: utility, sum: {plain: 2, fee: -0.5}}
  total: {kind: utility, product: [weighted, gain]}
