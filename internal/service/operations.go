package service

import (
	"context"
	"reflect"

	"github.com/juncture/juncture"
	"github.com/juncture/juncture/internal/api"
)

// Operations lists all that a service does. A line here gives an operation its route, its schema and its metrics.
func Operations() []*Operation {
	return []*Operation{
		define("infer", "Posterior marginals", OnModel, infer).giving(api.InferResult{}, api.BeliefResult{}),
		query("batch", "Posterior marginals of many cases", (*api.BatchRequest).Answer),
		query("map", "The most probable joint state", (*api.MapRequest).Answer),
		query("explain", "Why a target has its probability, and what would change it", (*api.ExplainRequest).Answer),
		query("junction-tree", "A junction tree of the whole model", (*api.JunctionTreeRequest).Answer),
		define("predict", "Answer every case in a table", OnModel|TakesFile, predictTable),
		define("filter", "Follow a two-slice model through a table of steps", OnModel|TakesFile, filter),
		define("sample", "Draw exact, independent cases", OnModel, sample),
		define("decide", "Solve an influence diagram or a decision tree", OnModel, decide).giving(api.DecideResult{}, api.TreeResult{}),
		define("info", "A model's size, and the cost of inference in it", OnModel, info).giving(api.InfoResult{}, api.DiagramInfo{},
			api.TwoSliceInfo{}, api.BeliefInfo{}, api.TreeInfo{}, api.ProcessInfo{}),
		define("draw", "A picture of a model, as SVG or DOT", OnModel, draw),
		define("unroll", "Write some steps of a two-slice model out as a new model", OnModel, unroll),
		define("compare", "The arcs in which two networks differ", OnModel, compare),

		define("fit", "Estimate a model's tables from a table of cases", OnModel|TakesFile|Long, fitTables),
		define("learn", "Learn a network from a table of cases", TakesFile|Long, learnNetwork),
		define("validate", "How well a way of learning predicts unseen cases", TakesFile|Long, validate),
		define("plan", "The best policy of a decision process", OnModel|Long, plan),
		define("simulate", "What a planned or a learnt policy earns", OnModel|Long, simulate).giving(api.SimulateResult{}, Turns{}),
		define("score", "How well a model or a graph explains a table of cases", TakesFile, score),

		define("list", "List the models", 0, list),
		define("describe", "A model's variables and arcs", OnModel, describe),
		define("load", "Add a model under a name that is free", TakesFile, load),
		define("replace", "Add a model under the given name, in place of any that has it", OnModel|TakesFile, replace),
		define("check", "Check a model without keeping it", TakesFile, checkModel),
		define("export", "Write a model in any format", OnModel, export),
		define("save", "Write a model to its file, or to a new one in the folder", OnModel, save),
		define("reload", "Read a model's file again, and drop its edits", OnModel, reload),
		define("delete", "Drop a model from memory", OnModel|Instant, forget),

		define("open", "A whole model in the form for editing, and a draft of it", OnModel, openModel),
		define("open-file", "The same for a model's text, which is not added to the list", TakesFile, openText),
		define("draft", "Check an edited model, and keep it for a while under a name that is not listed", 0, draft),
		define("save-draft", "Write a draft over the model that it came from, or to a new file", OnModel, saveDraft),

		define("jobs", "List the jobs", Instant, listJobs),
		define("job", "A job's progress and, in the end, its result", OnJob|Instant, showJob),
		define("cancel", "Stop a job", OnJob|Instant, cancelJob),

		define("layout", "Place a graph's nodes and route its edges", 0, layOut),
		define("formats", "List the formats of models", Instant, listFormats),
		define("examples", "List the examples", Instant, listExamples),
		define("example", "The text of an example", Instant, showExample),
	}
}

// An Operation leads from a request to a result.
type Operation struct {
	Name, Summary string
	Traits
	// Request is a struct that is read from JSON. The result is one of Results: a [File], or a struct that is written as JSON.
	Request reflect.Type
	Results []reflect.Type

	handle func(context.Context, *Call) (any, error)
}

// Traits say what an operation needs beyond its request, and how it runs.
type Traits uint8

// The traits.
const (
	OnModel   Traits = 1 << iota // [Call.Subject] names a model
	OnJob                        // [Call.Subject] names a job
	TakesFile                    // [Call.File] holds a model or a table
	Long                         // it reports progress, and suits [Call.Start]
	Instant                      // it does no work to speak of, so it never waits for a turn
)

// Has reports whether t includes the trait.
func (t Traits) Has(trait Traits) bool { return t&trait != 0 }

// none is the request or the result that has no fields.
type none struct{}

func define[Q, R any](name, summary string, traits Traits, handle func(context.Context, *Call, *Q) (R, error)) *Operation {
	result := reflect.TypeFor[R]()
	if result.Kind() == reflect.Pointer {
		result = result.Elem()
	}
	return &Operation{
		Name: name, Summary: summary, Traits: traits, Request: reflect.TypeFor[Q](), Results: []reflect.Type{result},
		handle: func(ctx context.Context, c *Call) (any, error) {
			request := new(Q)
			if err := c.decode(ctx, request); err != nil {
				return nil, err
			}
			return handle(ctx, c, request)
		},
	}
}

// giving lists the results of an operation that has several kinds.
func (op *Operation) giving(results ...any) *Operation {
	op.Results = nil
	for _, result := range results {
		op.Results = append(op.Results, reflect.TypeOf(result))
	}
	return op
}

// query makes an operation of an [api.Request].
func query[Q, R any](name, summary string, answer func(*Q, context.Context, *juncture.Model) (R, error)) *Operation {
	return define(name, summary, OnModel, func(ctx context.Context, c *Call, request *Q) (result R, err error) {
		m, err := c.compiled(ctx)
		if err != nil {
			return result, err
		}
		if err := c.reserveFor(ctx, request); err != nil {
			return result, err
		}
		return answer(request, ctx, m)
	})
}

// reserveFor sets memory aside for a large result, and for an approximate method, which takes
// what it may without asking. The exact engine claims its tables one by one.
func (c *Call) reserveFor(ctx context.Context, request any) error {
	if r, ok := request.(api.Sized); ok {
		if bytes := r.ResultBytes(c.entry.Network); bytes > unclaimed {
			if err := c.claim.Take(ctx, int64(min(bytes, 1<<62))); err != nil {
				return err
			}
		}
	}
	if r, ok := request.(interface{ Approximate() bool }); ok && r.Approximate() {
		return c.claim.Reserve(ctx, c.service.shares.query)
	}
	return nil
}
