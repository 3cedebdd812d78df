package runner

import (
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

const (
	planned = `{"kind":"planned","id":"a","title":"A"}` + "\n"
	held    = `{"kind":"ended","id":"a","status":"passed","expected":"passed","assertions":1}` + "\n"
	done    = `{"kind":"done","status":"passed"}` + "\n"
)

func verdict(t *testing.T, stream string, reached bool) run.Trial {
	var (
		r      report
		result Result
	)
	err, g := r.read(strings.NewReader(stream), func(string) {}), newGate(t.Context(), new(Setting))
	defer g.stop(nil)
	g.reached = reached
	result.fill(&r, g, err == nil)
	return result.Trial
}

func TestWhatIsNoPass(t *testing.T) {
	if !verdict(t, planned+held+done, true).Passed || verdict(t, planned+held+done, false).Passed {
		t.Error("a whole report passes if, and only if, the application replied")
	}
	for name, stream := range map[string]string{
		"no test":            done,
		"a test never ended": planned + done,
		"no last word":       planned + held,
		"a cut last word":    planned + held + done[:20],
		"an error outside":   planned + held + `{"kind":"error","errors":[{"message":"late"}]}` + "\n" + done,
		"a second try":       planned + strings.Replace(held, `"status":"passed"`, `"status":"failed"`, 1) + held + done,
		"expected to fail":   planned + strings.ReplaceAll(held, "passed", "failed") + done,
		"too much output":    planned + held + strings.Repeat(`{"kind":"output","text":"`+strings.Repeat("x", 1<<20)+"\"}\n", 17) + done,
	} {
		if verdict(t, stream, true).Passed {
			t.Errorf("%s is a pass", name)
		}
	}
}

func FuzzReport(f *testing.F) {
	f.Add(planned + `{"kind":"step","id":"a","step":"S","line":3}` + "\n" + held + done)
	f.Fuzz(func(t *testing.T, stream string) {
		trial := verdict(t, stream, true)
		if trial.Passed && (len(trial.Tests) == 0 || trial.Failure() != nil || len(trial.Errors) > 0) {
			t.Errorf("a pass has %+v", trial)
		}
	})
}
