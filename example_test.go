package juncture_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/decision"
	"github.com/juncture/juncture/learn"
	"github.com/juncture/juncture/model"
)

func Example() {
	ctx := context.Background()
	network, _, err := juncture.Load("examples/asia.bif")
	if err != nil {
		log.Fatal(err)
	}
	asia, err := juncture.Compile(ctx, network, juncture.Options{})
	if err != nil {
		log.Fatal(err)
	}
	seen := juncture.Evidence{Findings: map[string]string{"smoke": "yes", "xray": "yes"}}
	posterior, err := asia.Infer(ctx, seen, "lung", "tub")
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range posterior.Marginals {
		fmt.Printf("P(%s=%s) = %.3f\n", m.Variable, m.States[0], m.Probabilities[0])
	}
	// Output:
	// P(lung=yes) = 0.646
	// P(tub=yes) = 0.067
}

// A network may be built in code. A likelihood enters a report that is not certain.
func ExampleCompile() {
	var b model.Builder
	rain, wet := b.Variable("rain", "yes", "no"), b.Variable("wet", "yes", "no")
	b.Table(rain, nil, []float64{0.2, 0.8})
	b.Table(wet, []int{rain}, []float64{
		0.9, 0.1, // rain=yes
		0.3, 0.7, // rain=no
	})
	network, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	lawn, err := juncture.Compile(ctx, network, juncture.Options{})
	if err != nil {
		log.Fatal(err)
	}
	posterior, err := lawn.Infer(ctx, juncture.Evidence{Likelihoods: map[string][]float64{"wet": {4, 1}}})
	if err != nil {
		log.Fatal(err)
	}
	p, err := posterior.Marginals.Probability("rain", "yes")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", p)
	// Output: 0.327
}

func ExampleModel_MostProbable() {
	ctx := context.Background()
	network, _, err := juncture.Load("examples/robot.bif")
	if err != nil {
		log.Fatal(err)
	}
	robot, err := juncture.Compile(ctx, network, juncture.Options{})
	if err != nil {
		log.Fatal(err)
	}
	best, err := robot.MostProbable(ctx, juncture.Evidence{Findings: map[string]string{"moves": "no"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(best.Assignment)
	// Output: [{battery yes} {liftable no} {gauge yes} {moves no}]
}

func ExampleImpossibleError() {
	ctx := context.Background()
	network, _, err := juncture.Load("examples/robot.bif")
	if err != nil {
		log.Fatal(err)
	}
	robot, err := juncture.Compile(ctx, network, juncture.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = robot.Infer(ctx, juncture.Evidence{Findings: map[string]string{"battery": "no", "gauge": "yes", "moves": "yes"}})
	if impossible, ok := errors.AsType[*juncture.ImpossibleError](err); ok {
		fmt.Println(impossible.Conflict)
	}
	// Output: [battery=no moves=yes]
}

func ExampleDecide() {
	diagram, _, err := juncture.Load("examples/oil.yaml")
	if err != nil {
		log.Fatal(err)
	}
	best, err := juncture.Decide(context.Background(), diagram, juncture.Evidence{}, decision.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("expected utility %.1f\n", best.ExpectedUtility)
	// Output: expected utility 22.5
}

func ExampleLearn() {
	network, _, err := juncture.Learn(context.Background(), "examples/deliveries.csv", learn.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range network.Variables {
		fmt.Println(v.Name)
	}
	// Output:
	// carrier
	// weather
	// distance_km
	// handovers
	// late
}
