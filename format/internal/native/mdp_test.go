package native_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/juncture/juncture/format/internal/formattest"
	"github.com/juncture/juncture/format/internal/native"
	"github.com/juncture/juncture/mdp"
	"github.com/juncture/juncture/model"
	"github.com/juncture/juncture/pomdp"
)

const shop = `format: 1
kind: mdp
horizon: 3
start: {open: 1/2, shut: 1/2}
states:
  open:
    cost: 2
    final: {reward: 8}
    actions:
      trade:
        reward: 10
        next: {open: 0.75, shut: {probability: 1/4, cost: 4}}
      close: {next: shut}
  shut:
changes:
  2:
    shut: {actions: {reopen: open}}
`

func TestRewardsOfStateActionAndOutcomeAddUp(t *testing.T) {
	m, _, warnings, err := process("shop", []byte(shop))
	if err != nil || warnings != nil {
		t.Fatal(err, warnings)
	}
	for _, pair := range [][2][]float64{
		{m.Paid, {8, 4, -2, 0}}, {m.Reward, {7, -2, 0}}, {m.Final, {8, 0}}, {m.Start, {0.5, 0.5}}, {m.At(2).Reward, {7, -2, 0}},
	} {
		if !slices.Equal(pair[0], pair[1]) {
			t.Errorf("got %v, want %v", pair[0], pair[1])
		}
	}
	if m.Costs || !m.At(1).Ended(1) || m.At(2).Ended(1) {
		t.Error("shut must end the process until step 2, in a model of rewards")
	}
	m, _, _, err = process("", []byte(`{"format": 1, "kind": "mdp", "states": {"a": {"cost": 3, "final": {"cost": 1}, "actions": {"x": "a"}}}}`))
	if err != nil || !m.Costs || m.Own(m.Reward[0]) != 3 || m.Own(m.Final[0]) != 1 {
		t.Errorf("a file with only costs gives %+v, %v", m, err)
	}
}

func TestFaultsOfADecisionProcess(t *testing.T) {
	read := func(file string, data []byte) (*model.Network, []string, error) {
		_, _, warnings, err := process(file, data)
		return nil, warnings, err
	}
	formattest.Faults(t, read, shop, []formattest.Fault{
		{Old: "horizon: 3", New: "discount: 0", Line: 3, Message: "above 0"},
		{Old: "horizon: 3", New: "horizon: 2.5", Line: 3, Message: "whole number"},
		{Old: "shut: 1/2", New: "open: 1/2", Line: 4, Message: "twice"},
		{Old: "shut: 1/2", New: "shut: 1/3", Line: 4, Message: "sums to"},
		{Old: "0.75", New: "0.7", Line: 10, Message: `"trade" in state "open" sums to 0.95`},
		{Old: "next: shut", New: "next: shot", Line: 13, Message: `nearest: "shut"`},
		{Old: "next: shut", New: "next: {}", Line: 13, Message: "leads nowhere"},
		{Old: "close:", New: "trade:", Line: 13, Message: "twice"},
		{Old: "  shut:\nc", New: "  shut: {reward: 1}\nc", Line: 14, Message: "nothing is paid"},
	})
	if _, _, err := formattest.Native("yaml")("shop", []byte(shop)); err == nil || !strings.Contains(err.Error(), "plan") {
		t.Errorf("as a network: %v", err)
	}
}

func process(file string, data []byte) (*mdp.Model, *pomdp.Model, []string, error) {
	d, err := native.ParseYAML(file, data)
	if err != nil {
		return nil, nil, nil, err
	}
	return d.MDP, d.POMDP, d.Warnings, nil
}
