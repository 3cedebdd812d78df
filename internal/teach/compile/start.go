package compile

import (
	"net/url"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/teach/record"
)

// start finds the page on which a signed-in call begins: the last that plain links alone lead to.
func (c *compiler) start() connector.Start {
	address, first := c.rec.Lesson.URL, c.signIn
	if c.signIn > 0 {
		last := &c.rec.Steps[c.signIn-1]
		// A page that is itself the reply to the password cannot be opened again.
		posted := slices.ContainsFunc(last.Exchanges, func(e *record.Exchange) bool { return e.Window && !guard.Safe(e.Content) && !e.Redirected })
		if !posted && c.lasting(last.URL) {
			address = last.URL
		}
	}
	var choices []string // what the skipped addresses say, which the site may remember
	for i := c.signIn; i < len(c.steps)-1 && !c.LongWay; i++ {
		if do := c.steps[i].Do; (do == connector.Expect || do == connector.Hover) && !c.steps[i].Optional {
			continue
		}
		link, ok := c.plainLink(i)
		if !ok || slices.ContainsFunc(choices, func(choice string) bool { return !slices.Contains(parts(link), choice) }) {
			break
		}
		address, first = link.String(), i+1
		choices = slices.DeleteFunc(parts(link), func(part string) bool {
			return strings.Contains(link.Path, part) && !strings.ContainsAny(part, "0123456789")
		})
		// A redirect is how a site takes note of something, such as the tenant.
		if slices.ContainsFunc(c.rec.Steps[i].Exchanges, func(e *record.Exchange) bool { return e.Window && e.Redirected }) {
			break
		}
	}
	return connector.Start{URL: connector.Literal(c.relative(address)), Step: c.steps[first].ID}
}

// plainLink returns the address that the step opened, if opening it is all that the step does.
func (c *compiler) plainLink(i int) (*url.URL, bool) {
	step, played := c.steps[i], &c.rec.Steps[i]
	fixed := step.Target == nil || (len(match.Bound(*step.Target)) == 0 && step.Target.Selector == "" && step.Target.Frame == nil && step.Target.Nth == 0)
	if !step.Navigates || step.Optional || len(step.Requests) > 0 || !fixed || len(connector.Placeholders(step.Value)) > 0 || len(played.Exchanges) == 0 {
		return nil, false
	}
	opened := played.Exchanges[0]
	target, _, _ := strings.Cut(played.Link, "#")
	if !opened.Window || !c.lasting(opened.Address) || (step.Do != connector.Goto && (step.Do != connector.Click || target != opened.Address)) {
		return nil, false
	}
	link, err := url.Parse(opened.Address)
	if shown, parseErr := url.Parse(played.URL); err == nil && parseErr == nil {
		link.Fragment = shown.Fragment
	}
	return link, err == nil
}
