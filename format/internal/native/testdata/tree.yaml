format: 1
kind: decision-tree
tree:
  payoff: -1
  decision: move
  branches:
    stay: 5
    go:
      payoff: -2
      chance: luck
      branches: &odds
        good: {probability: 1/4, payoff: 40}
        bad: {probability: 0.75}
    wait: {chance: later, branches: *odds}
