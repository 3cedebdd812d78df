package wire

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/lane/match"
	"github.com/clickwright/clickwright/internal/run"
)

// maxTogether is how many requests a browser sends to one host at once.
const maxTogether = 6

// playTraced sends the plan's requests, and reads the outputs from their replies.
func (v *visitor) playTraced(ctx context.Context) error {
	plan, steps := v.Connector.Wire, v.Steps()
	if plan.For != v.Connector.TaskDigest() {
		return handOver("the steps have changed since their requests were traced")
	}
	if v.Connector.SignIn != nil && v.Account.Name != v.Connector.Account {
		return outside("the requests were traced with another account")
	}
	if err := within(plan.Inputs, v.Values); err != nil {
		return err
	}
	reads, written := plan.Requests, slices.IndexFunc(steps, func(step connector.Step) bool { return step.Write() != nil })
	if written >= 0 {
		reads = reads[:len(reads)-1]
	}
	for len(reads) > 0 {
		count := v.together(reads)
		if err := v.fetch(ctx, reads[:count]); err != nil {
			return run.At(reads[0].Step, err)
		}
		reads = reads[count:]
	}
	for _, check := range plan.Checks {
		if check.Test != connector.Stays {
			continue
		}
		if text, err := v.known.Render(plan.Sources, connector.Placeholder(check.Of), ""); err != nil || OptionDigest(text) != check.Value {
			return handOver("%s is not what the plan was proven with", check.Of)
		}
	}
	for i, step := range steps {
		var err error
		switch {
		case i == written:
			err = v.tracedWrite(ctx, step, steps[i+1:])
		case i > written && step.Do.Looks():
			err = v.tracedLook(ctx, step, written >= 0 && steps[written].Navigates)
		}
		if err != nil {
			return run.At(step.ID, err)
		}
		v.Tell(run.Stepped, step.ID, step.String())
	}
	return nil
}

// together returns how many of the first requests can be sent at once.
func (v *visitor) together(reads []connector.WireRequest) int {
	sources := v.Connector.Wire.Sources
	for i, r := range reads[:min(len(reads), maxTogether+1)] {
		waits := Uses(r, sources, func(s connector.WireSource) bool {
			return slices.ContainsFunc(reads[:i], func(other connector.WireRequest) bool {
				return s.From == connector.InCookie || other.ID == s.Of || slices.Contains(other.Steps, s.Of)
			})
		})
		// A page may set the cookies that its scripts' requests need. One that has a token from storage needs none.
		waits = waits || (reads[0].Page && !Uses(r, sources, func(s connector.WireSource) bool { return s.From == connector.InStorage }))
		if i > 0 && (i == maxTogether || waits || r.Page || r.Alone || reads[0].Alone) {
			return i
		}
	}
	return len(reads)
}

// scripted returns a planned request with the headers that a browser would add.
func (v *visitor) scripted(r connector.WireRequest) (*guard.Message, error) {
	built, err := v.known.Build(v.Connector.URL, v.Connector.Wire.Sources, r)
	if err != nil {
		return nil, err
	}
	if !v.Guard.Fence.Allows(built.URL) {
		return nil, guard.Outside(built.URL)
	}
	m := v.message(r.Method, built.URL)
	if m.Body = built.Body; !r.Page {
		m.Header.Del("Upgrade-Insecure-Requests")
		m.Header.Set("Accept", "*/*")
	}
	maps.Copy(m.Header, built.Header)
	return m, nil
}

// permit returns nil if the browser lane would let the request through, for one that is no write.
func (v *visitor) permit(r connector.WireRequest, m *guard.Message) error {
	content, base := m.Content(), v.Connector.URL
	// What reads as a GraphQL query may only be an input that looks like one.
	typed := slices.ContainsFunc(r.Fields, func(field connector.WireField) bool {
		name, _ := connector.Sole(field.Value)
		return field.Name == "/query" && name != ""
	})
	mayBeWrite := func(other *connector.Request) bool { return guard.MayBeWrite(v.Steps(), base, other, content) }
	if (m.Method == http.MethodGet && !mayBeWrite(&connector.Request{})) || (m.Method != http.MethodGet && guard.Safe(content) && !typed) {
		return nil
	}
	if v.Connector.SignIn != nil && m.Method == http.MethodPost && guard.Renews(content) && !mayBeWrite(&connector.Request{}) && !content.CarriesAny(v.Values) {
		return nil
	}
	for _, shape := range slices.Concat(v.Connector.Step(r.Step).Requests, v.Connector.Ambient) {
		if shape.Class == connector.Write || shape.Class == connector.Background || mayBeWrite(&shape) {
			continue
		}
		if v.Guard.Inspect(r.Step, &shape, m, v.tracedFacts(r, &shape, content)) == nil {
			return nil
		}
	}
	return handOver("the plan's request %s fits nothing that was taught", content)
}

// fetch sends requests that are no writes, all at once, and checks their replies in order.
func (v *visitor) fetch(ctx context.Context, reads []connector.WireRequest) error {
	messages := make([]*guard.Message, len(reads))
	for i, r := range reads {
		m, err := v.scripted(r)
		if err == nil {
			err = v.permit(r, m)
		}
		if messages[i] = m; err != nil {
			return err
		}
	}
	replies, err := v.readAll(ctx, messages)
	for i := 0; err == nil && i < len(reads); i++ {
		if replies[i], err = v.follow(ctx, messages[i], replies[i]); err == nil {
			err = v.take(ctx, reads[i], replies[i])
		}
	}
	return err
}

func (v *visitor) readAll(ctx context.Context, messages []*guard.Message) ([]*guard.Reply, error) {
	replies, errs := make([]*guard.Reply, len(messages)), make([]error, len(messages))
	var reading sync.WaitGroup
	for i, m := range messages {
		v.withCookies(m)
		reading.Go(func() { replies[i], errs[i] = v.send(ctx, m) })
	}
	reading.Wait()
	for _, reply := range replies {
		if reply != nil {
			v.receive(reply)
		}
	}
	return replies, cmp.Or(errs...)
}

// take holds the reply to a read against the plan.
func (v *visitor) take(ctx context.Context, r connector.WireRequest, reply *guard.Reply) error {
	switch trouble := guard.Trouble(reply.URL.String(), reply.Status, reply.Header); {
	case trouble == nil:
	case trouble.Status == run.Unavailable || trouble.Status == run.Busy:
		return trouble
	case reply.Status == http.StatusUnauthorized:
		return signedOut("the site asks to sign in")
	default:
		return handOver("%v", trouble)
	}
	v.known.Add(r.ID, reply)
	if r.Page {
		if err := v.takePage(ctx, r); err != nil {
			return err
		}
	} else if p := v.known.page(r.ID); p != nil && p.signs().Password {
		return signedOut("the site asks to sign in")
	} else if failure := guard.JudgeReply(reply); failure != nil {
		return outside("%v", failure)
	}
	for _, check := range v.Connector.Wire.Checks {
		if check.Of == r.ID {
			// What is not about the call's own inputs has changed for every call.
			failure := v.known.Check(check, guard.Content{})
			if failure != nil && !r.Alone && !v.hasInput(fmt.Sprint(check.At, r.URL, r.Fields)) {
				return handOver("%v", failure)
			} else if failure != nil {
				return outside("%v", failure)
			}
		}
	}
	return nil
}

func (v *visitor) hasInput(template string) bool {
	return slices.ContainsFunc(connector.Placeholders(template), func(name string) bool { return v.Connector.Inputs.Properties[name] != nil })
}

// signedIn is in the outline of a page whose HTML offers to sign out.
const signedIn = "a way to sign out"

func (v *visitor) takePage(ctx context.Context, r connector.WireRequest) error {
	if v.page = v.known.page(r.ID); v.page == nil {
		return handOver("the site answered %s with no page", r.URL)
	}
	digest, err := v.application(ctx)
	if err != nil {
		return err
	}
	// The sign-in form of a single-page application may be there all along.
	err = v.checkScripts(r.Step, digest)
	if err != nil && v.Connector.SignIn != nil && v.page.signs().Password {
		return signedOut("the site asks to sign in")
	} else if err != nil {
		return err
	}
	var outline []string
	if v.Connector.SignIn != nil && v.page.sheet.OffersSignOut() {
		outline = []string{signedIn}
	} else if slices.Contains(v.proven().Form, signedIn) {
		return signedOut("the site asks to sign in")
	}
	for _, id := range r.Steps {
		step := *v.Connector.Step(id)
		n, err := v.known.Play(r.ID, step)
		if run.StatusOf(err) == run.Refused {
			return outside("%v", err) // a script may add options
		} else if err != nil {
			return err
		}
		if step.Do.Fills() {
			outline = append(outline, guard.New(outline, v.page.outline(v.page.formOf(n)))...)
		}
	}
	return v.checkOutline(outline)
}

// tracedFacts returns what the guard checks a request against. Where a script's control or row stands for a value, that is the one that the plan looked up.
func (v *visitor) tracedFacts(r connector.WireRequest, shape *connector.Request, content guard.Content) guard.Facts {
	facts := v.known.facts
	facts.Controls, facts.Marks = maps.Clone(facts.Controls), maps.Clone(facts.Marks)
	pairs, _ := guard.Addressed(shape, v.Connector.URL, content)
	for _, field := range shape.Fields {
		step := v.Connector.Step(field.Step)
		if _, played := v.known.aimed[field.Step]; played || step == nil {
			continue
		}
		control := guard.Control{Shown: v.Values.Render(step.Value), Box: step.Do == connector.Check}
		if at := slices.IndexFunc(pairs, func(pair guard.Pair) bool { return pair.In == field.In && pair.Name == field.Name }); at >= 0 {
			control.Value = pairs[at].Value
		}
		if control.Checked = control.Box && control.Shown == "true"; control.Box && !control.Checked {
			control.Value = "on"
		}
		if field.From == connector.FromRow {
			facts.Marks[field.Step] = append(facts.Marks[field.Step], control.Value)
		} else {
			facts.Controls[field.Step] = control
		}
	}
	if r.Page && v.page != nil {
		facts.Form = v.page.kinds()
	}
	return facts
}

func (v *visitor) tracedWrite(ctx context.Context, step connector.Step, rest []connector.Step) error {
	plan, shape := v.Connector.Wire, step.Write()
	r := plan.Requests[len(plan.Requests)-1]
	m, err := v.scripted(r)
	if err != nil {
		return err
	}
	sent := m.Content()
	if v.facts = v.tracedFacts(r, shape, sent); step.Navigates {
		return v.write(ctx, step.ID, shape, m, lane.Confirmation(rest, v.Values))
	}
	if len(v.known.replies) == 0 {
		return handOver("nothing was read before the write")
	}
	m, reply, err := v.deliver(ctx, step.ID, shape, m)
	if err != nil {
		return err
	}
	if done := []int{http.StatusOK, http.StatusCreated}; reply.Status != shape.Reply && (!slices.Contains(done, reply.Status) || !slices.Contains(done, shape.Reply)) {
		return run.Mismatch(run.Drift, "the reply "+http.StatusText(shape.Reply), http.StatusText(reply.Status))
	}
	if reply, err = v.follow(ctx, m, reply); err != nil {
		return err
	}
	v.known.Add(r.ID, reply)
	if err := v.confirm(r.ID, sent, lane.Confirmation(rest, v.Values)); err != nil {
		return err
	}
	v.Guard.Taken()
	return nil
}

// confirm returns nil if the reply to the write is like the one after which the page confirmed it.
func (v *visitor) confirm(id string, sent guard.Content, confirmation string) error {
	for _, check := range v.Connector.Wire.Checks {
		if check.Of != id {
			continue
		}
		if failure := v.known.Check(check, sent); failure != nil {
			return failure
		}
		// "Could not be saved" has "saved" in it.
		if text, _ := v.known.agreed(v.known.Data(id), check.At); check.Test == connector.Shows && confirmation != "" {
			said, _ := text.(string)
			aftermath := guard.Aftermath{Facts: v.facts, Confirmation: confirmation}
			if aftermath.After.Lines = []string{match.Collapse(said)}; aftermath.Denies() {
				return run.Mismatch(run.Unknown, "the text "+guard.Quote(confirmation), guard.Quote(said))
			}
		}
	}
	return nil
}

// tracedLook gives the step's output. What it expects has been checked of the replies, unless it is on a page that the write led to.
func (v *visitor) tracedLook(ctx context.Context, step connector.Step, onPage bool) (err error) {
	plan := v.Connector.Wire
	at := slices.IndexFunc(plan.Outputs, func(output connector.WireOutput) bool { return output.Name == step.Name })
	switch {
	case onPage:
		return v.look(ctx, step)
	case step.Do == connector.Expect:
	case at < 0:
		err = handOver("the plan lacks the output %s", step.Name)
	case plan.Outputs[at].Rows != nil && step.List != nil && !v.Guard.Committed():
		v.outputs[step.Name], err = v.tracedList(ctx, plan.Outputs[at].Rows, step.List)
	default:
		v.outputs[step.Name], err = v.known.Output(plan.Sources, plan.Outputs[at], step)
	}
	if err != nil && v.Guard.Committed() {
		return run.Fail(run.Drift, "%v", err) // no longer a reason to hand over
	}
	return err
}
