format: 1
kind: network
name: Everything directed
comment: "Two\nlines\n"
decision_order: [test, act]
memory: limited
previous:
  level: level before
variables:
  level before:
    states: ["1.0", "01", "null"]
    table: [0.3333333333333333, 0.3333333333333333, 0.3333333333333333]
  level:
    label: "Level: now"
    comment: Measured
    position: [10, -2.5]
    states: ["1.0", "01", "null"]
    cuts: [0.5, 1000]
    parents: [level before]
    table:
      "1.0": [0.5, 0.5, 0]
      "01": [0, 1, 0]
      "null": [0.25, 0, 0.75]
    counts:
      "1.0": 4
      "01": 12.5
      "null": 0
  test:
    kind: decision
    states: ["yes", "no"]
  alarm:
    states: ["off", "on"]
    noisy_max:
      strongest: "on"
      leak: 0.125
      causes:
        level:
          "01": 0.5
          "null": 0.75
        test: {}
  pain:
    states: [bad, mild, none]
    noisy_max:
      strongest: bad
      causes:
        alarm:
          "on": [0, 1, 0]
  both:
    states: ["true", "false"]
    parents: [alarm, test]
    function:
      alarm=off:
        test=yes: "false"
        test=no: "false"
      alarm=on:
        test=yes: "true"
        test=no: "false"
  act:
    kind: decision
    states: [stop, go]
    parents: [both]
    allowed:
      "true": [stop]
      "false": [stop, go]
  fee:
    kind: utility
    table: -1
  gain:
    kind: utility
    parents: [act, test]
    table:
      act=stop:
        test=yes: 0
        test=no: 0
      act=go:
        test=yes: 5
        test=no: 7
  plain:
    kind: utility
    sum: [fee, gain]
  weighted:
    kind: utility
    sum: {plain: 2, fee: -0.5}
  total:
    kind: utility
    product: [weighted, gain]
