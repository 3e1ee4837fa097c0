package web_test

import (
	"testing"

	"github.com/juncture/juncture/internal/web/browser"
)

// The figures are the textbook's for the chest clinic: P(lung) is 0.055, 0.1 for a smoker, and 0.646 with an X-ray too.

func TestFindings(t *testing.T) {
	u := start(t)
	u.click("asia")
	u.believes("lung", "yes 5.5% no 94.5%")
	u.point("smoke", "yes")
	u.point("xray", "yes")
	u.believes("lung", "yes 64.6%")
	u.sees("#likelihood", "0.0759")

	// The canvas itself has the bar: coloured at six tenths of its length, and not at seven.
	u.await(`await (async (at) => {
		const { canvas, camera, pen } = await import('/js/canvas/viewport.js');
		const { left, top } = canvas.getBoundingClientRect();
		const colour = (share) => 'rgb(' + pen.context.getImageData(at.X - left + (share - 0.5) * 174 * camera.scale, at.Y - top, 1, 1).data.slice(0, 3).join(', ') + ')';
		return colour(0.62) === pen.colours.bar && colour(0.67) === pen.colours.track;
	})(%s)`, u.locate("lung", "yes"))

	u.point("xray", "yes")
	u.believes("lung", "yes 10.0%")

	u.point("lung", "yes")
	u.point("either", "no")
	u.sees("#banner", "lung=yes and either=no cannot hold together")
	u.sees(".states", "yes – no –")
	u.click("Take back the last")
	u.sees(".states", "yes 100%")
	u.seesNo("#banner b")
}

func TestKeyboardAlone(t *testing.T) {
	u := start(t, "asia.bif")
	u.sees("#name", "asia.bif")
	u.press("/")
	u.must(u.Type("SMO"))
	u.press("Enter", "1")
	u.sees(".chip", "smoke = yes")
	u.press("/")
	u.must(u.Type("bronc"))
	u.press("Enter", "ArrowLeft")
	u.sees("#spoken", "lung: yes 10.0%")

	u.press("a", "ArrowRight", "Enter")
	u.sees("#summary", "9 arcs")
	u.press("Enter")
	u.sees("#table h2", "P(bronc | smoke, lung)")
	u.await(`document.activeElement.matches('#table input')`)
	u.must(u.Type("1/10"))
	u.press("Enter", "Escape")
	u.sees("#spoken", "bronc: yes 55.0%") // 0.1 * 0.1 + 0.9 * 0.6
	u.press("Ctrl z", "Ctrl z", "c")
	u.sees("#summary", "8 arcs")
	u.sees("#spoken", "bronc: yes 45.0%")

	u.press("+")
	u.sees("#zoom-level", "150%")
	u.press("?")
	u.sees("dialog", "Clear all findings")
}

func TestPanAndDrag(t *testing.T) {
	u := start(t, "asia.bif")
	moved := func(variable string, from browser.Point, dx, dy float64) {
		t.Helper()
		if to := u.locate(variable, ""); max(to.X-from.X-dx, from.X+dx-to.X, to.Y-from.Y-dy, from.Y+dy-to.Y) > 1 {
			t.Fatalf("%s went from %v to %v, not by %g, %g", variable, from, to, dx, dy)
		}
	}
	asia := u.locate("asia", "")
	u.must(u.Drag(browser.Point{X: 250, Y: 700}, browser.Point{X: 280, Y: 660}))
	moved("asia", asia, 30, -40)
	u.seesNo("#status:not(:empty)")

	asia, tub := u.locate("asia", ""), u.locate("tub", "")
	u.must(u.Drag(asia, browser.Point{X: asia.X - 50, Y: asia.Y - 20}))
	moved("asia", asia, -50, -20)
	moved("tub", tub, 0, 0)
	u.sees("#status", "Unsaved")
	u.click("Undo")
	moved("asia", asia, 0, 0)
}

func TestCompare(t *testing.T) {
	u := start(t, "asia.bif")
	u.point("smoke", "yes")
	u.click("Compare")
	u.choose("Compare with", "The prior")
	u.sees(".meter", "bronc = yes 45.0% → 60.0%")
	u.enter("Name of the case", "Smoker")
	u.point("xray", "yes")
	u.reload()
	u.click("Compare")
	u.choose("Compare with", "Smoker")
	u.sees(".meter", "lung = yes 10.0% → 64.6%")
	u.click("Load")
	u.sees("#panel", "No unobserved variable has moved")
}

func TestExplanationAndTree(t *testing.T) {
	u := start(t, "asia.bif")
	u.point("lung", "")
	u.click("Explain")
	u.point("smoke", "yes")
	u.point("xray", "yes")
	u.sees("output", "64.6%")
	u.sees(".meter", "xray = yes +54.6 points")
	u.sees("#panel", "The findings do not conflict")
	u.sees("#panel", "What to observe next either")
	u.sees(".meter", "P(lung=yes | smoke=yes) 47.7% – 78.5%") // the odds of 0.646, halved and doubled
	u.enter("Cost of either", "100")
	u.sees("#panel", "What to observe next tub")
	u.sees(".meter", "either 68.2%")
	u.enter("Wanted probability", "50%")
	u.sees(".meter", "P(lung=yes | smoke=yes) 0.1 → 0.0574") // the odds of 0.1, divided by those of 0.646
	u.point("dysp", "no")
	u.sees(".callout", "The findings conflict")

	u.click("Junction tree")
	u.sees("#summary", "6 cliques · width 2 · 40 cells")
}

func TestDecide(t *testing.T) {
	u := start(t)
	u.click("Oil wildcatter")
	u.sees("output", "22.5")
	u.sees("#panel", "Decide Test yesbest 22.5 no 20")
	u.sees(".policy", "yes diffuse −40.49 −10")
	u.sees(".meter", "Oil before Drill 32.5")
	u.point("Profit", "")
	u.sees("#spoken", "expected 32.5")
	u.point("Test", "yes")
	u.point("Result", "closed")
	u.sees("#panel", "Decide Drill yesbest 77.5 no −10")
}

func TestUtilitiesShowTheirExpectedValues(t *testing.T) {
	u := newUser(t)
	u.write(u.folder, "parts.yaml", `format: 1
variables:
  coin: {states: [heads, tails], table: [0.25, 0.75]}
  bet: {kind: decision, states: [yes, no]}
  prize: {kind: utility, parents: [bet, coin], table: {bet=yes: {heads: 40, tails: -8}}, default: 0}
  even: {kind: utility, parents: [coin], table: {heads: 0.3, tails: -0.1}}
  total: {kind: utility, sum: {prize: 2, even: 1}}
`)
	u.serve()
	u.visit("")
	for name, worth := range map[string]string{"prize": "4", "even": "0", "total": "8"} {
		u.point(name, "")
		u.await(`document.getElementById('spoken').textContent === %s`, name+" (utility): expected "+worth)
	}
}

func TestStaleAnswerIsDropped(t *testing.T) {
	u := start(t, "asia.bif")
	u.believes("lung", "yes 5.5%")
	// The next reply is held back, and cannot be aborted.
	u.must(u.Eval(`((real) => window.fetch = async (url, options) => {
		window.fetch = real;
		const reply = await (await real(url, { ...options, signal: null })).json();
		await new Promise((go) => window.release = go);
		return { ok: true, json: async () => reply };
	})(window.fetch)`, nil))
	u.point("smoke", "yes")
	u.sees("#busy", "Working")
	u.sees(".states", "yes – no –")
	u.await("window.release")
	u.point("xray", "yes")
	u.believes("lung", "yes 64.6%")
	u.must(u.Eval("(release(), "+browser.Painted+")", nil))
	u.sees(".states", "yes 64.6%")
}

func TestServerStopsAndStarts(t *testing.T) {
	u := start(t, "asia.bif")
	u.editRow("smoke", "yes", "0.2")
	u.believes("lung", "yes 2.8%")
	u.stop()
	u.point("xray", "no")
	u.sees("#banner", "The server does not answer")
	u.serve()
	u.click("Try again")
	u.sees(".states", "no 100%")
	u.click("Save")
	u.sees(".notice", "Saved asia.bif")
}

func TestToken(t *testing.T) {
	u := newUser(t, "asia.bif")
	u.token = "a token of some length"
	u.serve()
	u.visit("")
	u.enter("Token", "another")
	u.sees("dialog", "refused that token")
	u.enter("Token", u.token)
	u.believes("lung", "yes 5.5%")
	u.reload()
	u.believes("lung", "yes 5.5%")
}
