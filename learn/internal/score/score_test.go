package score

import (
	"fmt"
	"strings"
	"testing"

	"github.com/juncture/juncture/internal/count"
)

func TestAPanicInARemotePassReachesTheCaller(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "lost") {
			t.Errorf("got %s", got)
		}
	}()
	New(count.Remote([]int{2, 2, 2}, count.Extent{Rows: 1, Cases: 1, Gaps: true}, func([]count.Query) []count.Cells { panic("lost") }), BIC, 1, 1)
}
