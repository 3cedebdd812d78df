package teach

import (
	"maps"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/redact"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/compile"
)

// Trials returns inputs for a canary: the lesson's examples, and then others of the same form in case those are used up.
func (p Proof) Trials() []connector.Values {
	trials := []connector.Values{p.Recording.Lesson.Examples()}
	if result, err := compile.Compile(p.Recording, compile.Options{Draft: true, Private: []string{redact.Secret}}); err == nil {
		for _, probe := range probes(p.Recording, result.Uses) {
			if !probe.awkward && !maps.Equal(probe.values, trials[0]) {
				trials = append(trials, probe.values)
			}
		}
	}
	return trials
}

// Offered returns the values with a row or an option that the page offers, in place of the one that it lacked. It is nil if there is none.
func Offered(c *connector.Connector, failure *run.Failure, values connector.Values) connector.Values {
	at := slices.IndexFunc(c.Steps, func(step connector.Step) bool { return step.ID == failure.Step })
	if at < 0 || c.Steps[at].Target == nil {
		return nil
	}
	template := c.Steps[at].Value
	if target := *c.Steps[at].Target; len(match.Bound(target)) > 0 {
		template = match.Value(target, match.Bound(target)[0])
	}
	names := connector.Placeholders(template)
	if len(names) != 1 {
		return nil
	}
	before, after, _ := strings.Cut(template, connector.Placeholder(names[0]))
	// A list's first option is often only its prompt.
	for _, offered := range slices.Backward(failure.Offered) {
		value, starts := strings.CutPrefix(offered, before)
		if value, ends := strings.CutSuffix(value, after); starts && ends && value != "" && value != values[names[0]] {
			other := maps.Clone(values)
			other[names[0]] = value
			return other
		}
	}
	return nil
}
