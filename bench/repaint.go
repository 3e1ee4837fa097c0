package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/juncture/juncture/internal/testnet"
	"github.com/juncture/juncture/internal/web/browser"
)

func (b *bench) repaint(ctx context.Context) (*table, error) {
	t := &table{
		note: "Milliseconds from a click on a state to the end of the frame that shows the answer, in headless Chromium with no GPU, at\n" +
			"1440 by 900. Each of 30 clicks adds a finding. The graph is at a size that can be read, or is then zoomed out to show it all.\n" +
			"CPU is the mean time of the page's main thread for a click.",
		subject: "Network",
		columns: []column{{"Median", measure}, {"Slowest", measure}, {"CPU", measure}, {"Whole graph: median", measure}, {"Slowest", measure}, {"CPU", measure}},
	}
	program, err := browser.Find()
	if err != nil {
		return nil, err
	}
	chromium, err := browser.Start(program)
	if err != nil {
		return nil, err
	}
	defer chromium.Close()
	return t, b.eachNetwork(func(n *network) error {
		if !slices.Contains([]string{"alarm", "andes", "munin"}, n.name) {
			return nil
		}
		_, err := b.withServer(ctx, []string{n.path}, func(address string, _ int) error {
			near, nearCPU, errNear := b.timeClicks(chromium, address, n, false)
			whole, wholeCPU, errWhole := b.timeClicks(chromium, address, n, true)
			if err := cmp.Or(errNear, errWhole); err != nil {
				return err
			}
			t.add(n.name, near[len(near)/2], near[len(near)-1], nearCPU, whole[len(whole)/2], whole[len(whole)-1], wholeCPU)
			return nil
		})
		return err
	})
}

// clickTimer leaves in window.took a promise of the time from each click to its repaint.
const clickTimer = `(({ state, watch }) => {
	let answered;
	addEventListener('pointerup', (click) => window.took = new Promise((done) => answered = done).then(async () => {
		` + browser.Painted + `;
		return state.problem ? Promise.reject(state.problem) : performance.now() - click.timeStamp;
	}), true);
	watch('answer problem', () => (state.answer || state.problem) && answered());
})(` + browser.Store + `)`

// timeClicks returns sorted times, and the mean CPU time. In the whole graph a state may be too small to hit, so the click goes to the panel.
func (b *bench) timeClicks(chromium *browser.Browser, address string, n *network, whole bool) (times []float64, cpu float64, err error) {
	const clicks = 30
	page, err := chromium.NewPage(b.scratch)
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, page.Close()) }()
	if err := cmp.Or(page.Go("http://"+address), page.Await(browser.Store+".state.answer"), page.Eval(clickTimer, nil),
		page.Call("Performance.enable", browser.Params{"timeDomain": "threadTicks"}, nil)); err != nil {
		return nil, 0, err
	}
	states := testnet.Sample(n.rng, n.Network)
	for _, v := range n.rng.Perm(len(states))[:clicks] {
		const centre = `(async (i) => {
			(await import('/js/actions.js')).goTo(i);
			const { x, y } = ` + browser.Store + `.state.model.variables[i].box;
			(await import('/js/canvas/viewport.js')).look({ x, y });
		})`
		if err := page.Eval(centre+"("+browser.Quote(v)+")", nil); err != nil {
			return nil, 0, err
		}
		at, err := page.Locate(n.Variables[v].Name, n.Variables[v].States[states[v]])
		if err == nil && whole {
			err = page.Eval(`((await import('/js/canvas/viewport.js')).fit(), `+browser.Painted+`,
				(({ x, y }) => ({ x: x + 9, y: y + 9 }))(document.querySelectorAll('.state')[`+browser.Quote(states[v])+`].getBoundingClientRect()))`, &at)
		}
		var took, before, after float64
		if err := cmp.Or(err, threadTime(page, &before), page.Drag(at), page.Eval("window.took", &took), threadTime(page, &after)); err != nil {
			return nil, 0, err
		}
		times, cpu = append(times, took), cpu+1e3*(after-before)/clicks
	}
	slices.Sort(times)
	return times, cpu, nil
}

// threadTime reads the CPU time of the page's main thread.
func threadTime(page *browser.Page, seconds *float64) error {
	var reply struct {
		Metrics []struct {
			Name  string
			Value float64
		}
	}
	err := page.Call("Performance.getMetrics", nil, &reply)
	for _, metric := range reply.Metrics {
		if metric.Name == "TaskDuration" {
			*seconds = metric.Value
		}
	}
	return err
}
