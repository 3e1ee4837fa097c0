package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/juncture/juncture/internal/service"
)

const (
	smoker = `{"evidence": {"smoke": "yes", "xray": "yes"}, "targets": ["lung"]}`
	coin   = `{"format": 1, "variables": {"coin": {"states": ["heads", "tails"], "table": [%g, %g]}}}`
	// Staying is worth 1 / (1 - 0.5).
	process = "state,action,next_state,probability,reward\nhome,stay,home,1,1\nhome,leave,away,1,0\naway,stay,away,1,0\n"
)

// TestOperations checks known answers, and each request and result against the OpenAPI document.
func TestOperations(t *testing.T) {
	c := serve(t, Options{}, folder(t, "asia.bif", "oil.yaml", "party-or-friend-tree.yaml", "leak.yaml", "tiger.pomdp", "umbrella.yaml"))
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(c.want(200, "GET /openapi.json", "").body))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("urn:api", document) != nil {
		t.Fatal("the document is not JSON: ", err)
	}
	conforms := func(component, text string) {
		t.Helper()
		value, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err := compiler.MustCompile("urn:api#/components/schemas/" + component).Validate(value); err != nil {
			t.Errorf("%s: %v", component, err)
		}
	}
	routes := map[string]*route{}
	for _, rt := range c.server.routes {
		routes[rt.Name] = rt
	}
	c.want(200, "POST /v1/models?file=process.csv", process)
	pairs := "a,b\n" + strings.Repeat("x,u\ny,v\n", 20)

	for _, tc := range []struct {
		op, subject, query, body, path string
		want                           any
	}{
		{"infer", "asia", "", smoker, "marginals.lung.yes", 0.6460},
		{"infer", "asia", "", `{"trace": true, "joint": ["tub", "asia"]}`, "joint.probabilities.0", 0.0005},
		{"infer", "asia", "", `{"method": "loopy", "likelihood": {"smoke": [3, 1]}}`, "exact", false},
		{"infer", "leak", "", "{}", "exact", true},
		{"batch", "asia", "", `{"cases": [{}, {"evidence": {"tub": "yes", "either": "no"}}]}`, "results.1.error", "impossible"},
		{"batch", "asia", "", `{"cases": [{}, {"do": {"smoke": "yes"}}], "targets": ["lung"]}`, "results.1.marginals.lung.yes", 0.1},
		{"map", "asia", "", `{"evidence": {"tub": "yes"}, "top": 2}`, "top.1.assignment.either", "yes"},
		{"junction-tree", "asia", "", "{}", "width", 2.0},
		{"info", "asia", "", "{}", "parameters", 18.0},
		{"info", "oil", "", "{}", "decisions.1.name", "Drill"},
		{"decide", "oil", "", `{"information": true, "marginals": true, "risk_profile": true}`, "expected_utility", 22.5},
		{"decide", "oil", "", `{"limited_memory": true, "utility": "exponential:200"}`, "memory", "limited"},
		{"decide", "oil", "", `{"tree": true}`, "tree.decision", "Test"},
		{"decide", "party-or-friend-tree", "", "{}", "tree.decision", "Party"},
		{"sample", "asia", "", `{"rows": 1, "to": "jsonl", "evidence": {"tub": "yes"}}`, "either", "yes"},
		{"predict", "asia", "targets=lung&to=jsonl", "smoke;xray\nyes;yes\n", "marginals.lung.yes", 0.6460},
		{"load", "", "name=coin", fmt.Sprintf(coin, 0.5, 0.5), "variables.0.states.1", "tails"},
		{"fit", "coin", "pseudo_count=0&missing=-&missing=none", "coin\nheads\nheads\nheads\ntails\nnone\n", "model", "coin-fitted"},
		{"infer", "coin-fitted", "", "{}", "marginals.coin.heads", 0.75},
		{"learn", "", "file=pairs.csv&required=" + url.QueryEscape(`[{"from": "b", "to": "a"}]`), pairs, "parents.a.0", "b"},
		{"score", "", "model=pairs", pairs, "loglik", -27.7259},
		{"plan", "process", "", `{"discount": 0.5}`, "values.home", 2.0},
		{"simulate", "process", "", `{"horizon": 3, "episodes": 2}`, "planned", 3.0},
		{"plan", "tiger", "", `{"horizon": 1}`, "action", "listen"},
		{"plan", "tiger", "", `{"with_policy": true, "seed": 2}`, "policy_file.kind", "pomdp-policy"},
		{"simulate", "tiger", "", `{"observations": ["growl-left", "growl-left"]}`, "turns.2.action", "open-right"},
		{"simulate", "process", "", `{"discount": 0.5, "policy": [{"state": "home", "action": "leave"}, {"state": "away", "action": "stay"}]}`, "mean", 0.0},
		{"unroll", "umbrella", "", `{"steps": 2}`, "name", "umbrella-unrolled"},
		{"compare", "pairs", "", `{"second": "pairs"}`, "shd", 0.0},
		{"learn", "", "drop=b&bins=3&seed=1&name=single", pairs, "arcs", 0.0},
		{"validate", "", "folds=2&targets=a", pairs, "folds", 2.0},
		{"explain", "asia", "", `{"evidence": {"smoke": "yes", "xray": "yes"}, "target": "lung", "wanted": 0.5}`, "probability", 0.6460},
		{"filter", "umbrella", "smooth=true", `{"umbrella": "seen"}`, "marginals.rain.yes", 0.8182},
		{"sample", "umbrella", "", `{"rows": 1, "steps": 1, "to": "jsonl"}`, "sequence", 1.0},
		{"fit", "umbrella", "max_iterations=5&runs=1", example(t, "umbrella.csv"), "model", "umbrella-fitted"},
		{"jobs", "", "", "", "jobs.1.operation", "learn"},
		{"job", "1", "", "", "state", "done"},
		{"cancel", "1", "", "", "state", "done"},
		{"describe", "oil", "", "", "variables.3.parents.1", "Result"},
		{"export", "coin", "", "", "variables.coin.table.0", 0.5},
		{"replace", "coin", "", fmt.Sprintf(coin, 0.1, 0.9), "unsaved", true},
		{"check", "", "file=asia.bif", example(t, "asia.bif"), "kind", "bayesian"},
		{"save", "coin", "", "{}", "file", "coin.yaml"},
		{"reload", "coin", "", "{}", "unsaved", false},
		{"delete", "pairs", "", "", "error", nil},
		{"list", "", "", "", "models.1.name", "coin"},
		{"layout", "", "", `{"nodes": [{"width": 40, "height": 20}, {"width": 40, "height": 20}], "edges": [{"from": 0, "to": 1}]}`, "routes.0.0.1", 20.0},
		{"formats", "", "", "", "write.0", "bif"},
		{"examples", "", "", "", "examples.0.file", "asia.bif"},
		{"example", "", "file=patient.json", "", "evidence.smoke", "yes"},
	} {
		rt, status := routes[tc.op], http.StatusOK
		if rt.Has(service.Long) {
			status = http.StatusAccepted
		}
		if rt.inBody() {
			conforms(tc.op+".request", tc.body)
		}
		r := c.want(status, rt.method+" "+strings.Replace(rt.path, "{name}", tc.subject, 1)+"?"+tc.query, tc.body)
		if rt.Has(service.Long) {
			r = c.want(200, "GET "+r.header.Get("Location")+"?wait=30", "")
			c.has(r, "state", "done")
			_, r.body, _ = strings.Cut(strings.TrimSuffix(r.body, "}\n"), `"result":`)
		}
		if c.has(r, tc.path, tc.want); r.header.Get("Content-Disposition") == "" {
			conforms(tc.op+".result", r.body)
		}
	}
	conforms("failure", c.want(404, "GET /v1/jobs/none", "").body)
}

func TestDrawingsAreSentAsText(t *testing.T) {
	c := serve(t, Options{}, folder(t, "asia.bif", "oil.yaml", "tiger.pomdp"))
	for _, tc := range [][3]string{
		{"asia", `{"evidence": {"smoke": "yes", "xray": "yes"}, "targets": ["lung"]}`, "64.6"},
		{"asia", `{"view": "junction-tree", "to": "dot"}`, "graph"},
		{"oil", `{"view": "decision-tree"}`, "22.5"},
	} {
		r := c.want(200, "POST /v1/models/"+tc[0]+"/draw", tc[1])
		if !strings.Contains(r.body, tc[2]) || !strings.HasPrefix(r.header.Get("Content-Type"), "text/plain") {
			t.Errorf("%s gave %v, %.300s", tc[1], r.header, r.body)
		}
	}
	c.want(400, "POST /v1/models/asia/draw", `{"marginals": {"lung": [1]}}`)
	c.want(400, "POST /v1/models/tiger/draw", `{"view": "decision-tree"}`)
}

func TestATableThatCurlRanTogetherIsRefused(t *testing.T) {
	c := serve(t, Options{}, folder(t, "asia.bif"))
	form := []string{"Content-Type", "application/x-www-form-urlencoded"}
	c.has(c.want(400, "POST /v1/models/asia/predict", "smoke,xrayyes,no", form...), "error.message", "--data-binary")
	c.want(200, "POST /v1/models/asia/predict", "smoke,xray\nyes,no", form...)
}

func TestFaultsNameTheirCause(t *testing.T) {
	c := serve(t, Options{}, folder(t, "asia.bif", "oil.yaml", "patient.json"))
	for _, tc := range []struct {
		status              int
		line, body, message string
	}{
		{400, "POST /v1/models/asia/infer", `{"evidence": {"smok": "yes"}}`, `"smoke"`},
		{400, "POST /v1/models/asia/infer", `{"smoke": "yes"}`, "findings go in"},
		{400, "POST /v1/models/asia/infer", `{"evidence": {"smoke": "yes", "smoke": "no"}}`, "both"},
		{400, "POST /v1/models/asia/infer", `{"target": "lung"}`, "seed, targets, trace"},
		{400, "POST /v1/learn?tiers=a", "a,b\n", `field "tiers" has this string where a list belongs`},
		{400, "POST /v1/models/asia/infer?targets=lung", "", "JSON body"},
		{400, "POST /v1/models/asia/infer", `{"evidence": `, "request"},
		{400, "POST /v1/models/asia/infer", `{"method": "guess"}`, "guess"},
		{422, "POST /v1/models/asia/infer", `{"evidence": {"tub": "yes", "either": "no"}}`, "tub"},
		{400, "POST /v1/models/asia/batch", `{"cases": [{}, {"evidence": {"tub": "maybe"}}]}`, "case 1"},
		{400, "POST /v1/models/asia/filter?smooth=true&path=true", "", "at most one"},
		{400, "POST /v1/models/oil/infer", "", "decide solves it"},
		{400, "POST /v1/models/patient/infer", "", "patient.json"},
		{404, "POST /v1/models/asja/infer", "", `"asia"`},
		{405, "GET /v1/models/asia/infer", "", "takes POST"},
		{404, "POST /v1/models/asia/guess", "", "openapi"},
		{400, "GET /v1/models/asia/export?format=dne", "", "not written"},
		{400, "GET /v1/models/asia/export?formats=bif", "", "unknown field"},
		{400, "DELETE /v1/models/asia", `{"revision": 9}`, "no body"},
		{400, "POST /v1/models/asia/fit?runs=many", "", "runs"},
		{400, "POST /v1/check?file=coin.json", fmt.Sprintf(coin, 0.5, 0.1), "coin.json:1"},
		{400, "POST /v1/models?file=notes.txt", "text", "unknown format"},
		{400, "POST /v1/layout", `{"nodes": [{"width": 1, "height": 1}], "edges": [{"from": 0, "to": 1}]}`, "edge 0"},
		{404, "GET /v1/example?file=examples.go", "", "no example"},
	} {
		c.has(c.want(tc.status, tc.line, tc.body), "error.message", tc.message)
	}
	job := c.want(202, "POST /v1/models/asia/fit?file=cases.csv", "smoke\nyes\nperhaps\n")
	c.has(c.want(200, "GET "+job.header.Get("Location")+"?wait=30", ""), "error.line", 3.0)
}

func TestADeclaredLimitedMemoryIsTheDefault(t *testing.T) {
	c := serve(t, Options{})
	const diagram = "LIMID\n1 2 1\n2 2 2\n0\n1 0\n0\n2 0 2\n2\n0.5 0.5\n4\n1 0 0 2\n"
	c.has(c.want(200, "POST /v1/models?file=bet.limid", diagram), "limited_memory", true)
	c.has(c.want(200, "POST /v1/models/bet/decide", ""), "memory", "limited")
	c.has(c.want(200, "POST /v1/models/bet/decide", `{"limited_memory": false, "order": ["1", "2"]}`), "memory", "no-forgetting")
	c.has(c.want(200, "GET /v1/models/bet/export", ""), "memory", "limited")
}

func TestModelsAreReadAndExportedAsOnTheCommandLine(t *testing.T) {
	c := serve(t, Options{})
	c.want(200, "POST /v1/models?file=ages.yaml", `{format: 1, variables: {Age group: {states: ["<5", older], table: uniform}}}`)
	for query, want := range map[string]string{"": "{ lt_5, older }", "&keep_names=true": "{ <5, older }"} {
		if got := c.want(200, "GET /v1/models/ages/export?format=bif"+query, "").body; !strings.Contains(got, want) {
			t.Errorf("got %s, want %s in it", got, want)
		}
	}
	c.want(200, "POST /v1/models?file=dark.yaml", `{format: 1, kind: pomdp, states: {a: {actions: {go: a}}}, observations: {go: nothing}}`)
	c.has(c.want(200, "POST /v1/models/dark/info", ""), "observations", 1.0)
	c.has(c.want(200, "GET /v1/models/dark/export", ""), "kind", "pomdp")
}

func TestQueriesGoOnThroughEdits(t *testing.T) {
	c := serve(t, Options{}, folder(t, "asia.bif"))
	c.want(200, "PUT /v1/models/coin", fmt.Sprintf(coin, 0.25, 0.75))
	var clients sync.WaitGroup
	for range 6 {
		clients.Go(func() {
			for range 50 {
				c.has(c.want(200, "POST /v1/models/asia/infer", smoker), "marginals.lung.yes", 0.6460)
				if p := c.want(200, "POST /v1/models/coin/infer", "").at("marginals.coin.heads"); p != 0.25 && p != 0.5 {
					t.Errorf("P(heads) = %v", p)
				}
			}
		})
	}
	for i := range 10 {
		p := 0.25 * float64(1+i%2)
		c.want(200, "PUT /v1/models/coin", fmt.Sprintf(coin, p, 1-p))
		c.want(200, "POST /v1/models/coin/save", "")
		c.want(200, "DELETE /v1/models/coin", "")
		c.want(200, "GET /v1/models/coin", "")
		c.want(200, "GET /v1/models", "")
		c.want(200, "GET /metrics", "")
	}
	clients.Wait()
	c.want(400, "POST /v1/models/asia/infer", "?")
	metrics := c.want(200, "GET /metrics", "").body
	for _, line := range []string{
		`juncture_requests_total{operation="infer",status="200"} 600`, `juncture_requests_total{operation="infer",status="400"} 1`,
		`juncture_request_seconds_bucket{operation="infer",le="+Inf"} 601`, "juncture_models 2",
	} {
		if !strings.Contains(metrics, line+"\n") {
			t.Errorf("the metrics lack %s:\n%s", line, metrics)
		}
	}
}

func TestTheWorkbenchIsMountedAtTheRoot(t *testing.T) {
	c := serve(t, Options{Workbench: fstest.MapFS{"index.html": {Data: []byte("<p>hello")}}})
	if r := c.want(200, "GET /", ""); r.body != "<p>hello" || !strings.Contains(r.header.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
		t.Errorf("got %+v", r)
	}
	c.has(c.want(200, "GET /healthz", ""), "status", "ok")
}
