package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/secrets"
	"github.com/clickwright/clickwright/internal/lane"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/prove/rules"
	"github.com/clickwright/clickwright/internal/prove/runner"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/teach/lesson"
	"github.com/clickwright/clickwright/internal/teach/record"
)

// trial checks the code and runs it, and may be called again with other code. The run's artifact is the code that ran last.
// writes is how many this try may make; [outing.writes] has those of all. A test that fails is no error, and the trial is nil if nothing ran.
func (o *outing) trial(ctx context.Context, code string, writes int, limits runner.Limits) (*run.Trial, error) {
	code, err := rules.Decode([]byte(code))
	if err != nil {
		return nil, err
	}
	name, err := o.accountFor(ctx, o.fence[0])
	if err != nil {
		return nil, err
	}
	s, err := o.sit(ctx, name)
	if err != nil {
		return nil, err
	}
	setting := runner.Setting{
		Code: code, URL: o.URL, Limits: limits, Fence: slices.Clone(o.fence), Dial: o.app.networkOf(o.p.Scope).dialer.Dial, Sender: s.basic, Login: s.basic.Login,
		SecretHosts: s.account.Hosts, Writes: writes, Tell: func(message string) { o.j.tell(run.Noted, "", fmt.Sprintf("%.400s", o.clean(message))) },
		Approve: func(ctx context.Context, w *runner.Write) error { return o.approveTestWrite(ctx, name, w) },
	}
	if err := o.vetTest(code, s.account); err != nil {
		return nil, err
	}
	if setting.Tools, err = runner.Find(ctx, o.app.dir); err != nil {
		return nil, err
	}
	if setting.Secrets, err = o.testSecrets(ctx, code, s); err != nil {
		return nil, err
	}
	detail := map[string]string{"run": o.j.run.ID, "url": o.j.redact(o.URL), "account": name, "writes": strconv.Itoa(writes), "secrets": strings.Join(slices.Sorted(maps.Keys(setting.Secrets)), ",")}
	if err := o.app.Audit(ctx, o.p, "test.running", "", detail, nil); err != nil {
		return nil, err
	}
	// Nothing fails between here and the trial, so the artifact is always the code of the last one.
	if err := o.app.store.SaveArtifact(o.j.ctx, o.p.Scope, o.j.run.ID, run.TestFile, []byte(code)); err != nil {
		return nil, err
	}
	mark, earlier, rejected := o.marker(0), len(o.called), s.account.Rejected
	setting.Redactor, setting.Mark = o.redactor(), func(ctx context.Context, step string, shown *run.Request) error {
		return mark(ctx, strconv.Itoa(earlier)+"."+step, shown)
	}
	result, err := runner.Run(ctx, setting)
	o.keepTrial(&result, s, setting.Secrets[lane.TOTP])
	if !result.Trial.Passed {
		result.Trial.Notes = append(result.Trial.Notes, unsetSecrets(code, setting.Secrets, s.account)...)
	}
	if err = s.basicFailure(err); err == nil && s.account.Rejected != rejected {
		err = lane.Rejection(s.account)
	}
	return &result.Trial, err
}

func unsetSecrets(code string, given map[string]string, account *lane.Account) (notes []string) {
	unset := runner.Reads(code)
	for name := range given {
		unset = slices.DeleteFunc(unset, func(variable string) bool { return variable == runner.SecretVariable(name) })
	}
	for _, variable := range unset {
		notes = append(notes, fmt.Sprintf("%s was not set, as the account %s has no such secret: see clickwright account set --help.", variable, account.Name))
	}
	return notes
}

func (o *outing) testRules(account *lane.Account) rules.Options {
	options := rules.Options{Hosts: o.fence}
	for name, value := range account.Secrets {
		if name != lane.Username && name != lane.BasicUsername {
			options.Secrets = append(options.Secrets, value)
		}
	}
	return options
}

// vetTest returns the failure of code that breaks a rule.
func (o *outing) vetTest(code string, account *lane.Account) error {
	findings, err := rules.Check([]byte(code), o.testRules(account))
	if err != nil || len(findings) == 0 {
		return err
	}
	failure := run.Fail(run.Invalid, "the test was not run, as it breaks the rules: %s", findings[0])
	for _, finding := range findings {
		failure.Problems = append(failure.Problems, run.Problem{Field: finding.Rule, Line: finding.Line, Message: finding.Message})
	}
	return failure
}

// testSecrets returns those of the account that the code names. A password that the site has turned down is not given.
func (o *outing) testSecrets(ctx context.Context, code string, s *seat) (map[string]string, error) {
	given := map[string]string{}
	for name, value := range s.account.Secrets {
		if slices.Contains(runner.Reads(code), runner.SecretVariable(name)) {
			given[name] = value
		}
	}
	switch {
	case len(given) == 0:
	case !s.account.Hosts.AllowsOrigin(o.URL):
		return nil, run.Fail(run.Blocked, "the account %s is not for %s, so its secrets are not given to this test: add that host to the account", s.account.Name, o.fence[0])
	case s.account.Rejected != "":
		return nil, lane.Rejection(s.account)
	case given[lane.TOTP] != "": // the test makes its own code, which must not be one that has been used
		if _, err := s.freshCode(ctx); err != nil {
			return nil, err
		}
	}
	return given, nil
}

// keepTrial adds a try's writes to the outing's, and stores its pictures.
func (o *outing) keepTrial(result *runner.Result, s *seat, seed string) {
	for _, w := range result.Writes {
		o.called = append(o.called, attempt{run.Write{Request: *w.Request, Fate: string(w.Fate)}, w.At})
	}
	for i, picture := range result.Pictures {
		if name := fmt.Sprintf("test-%03d.png", o.j.shots.Add(1)); o.j.keepPicture(name, picture) {
			result.Trial.Tests[i].Screenshot = name
		}
	}
	if seed != "" {
		_, s.stored.CodeSpent = secrets.FreshWindow(seed, time.Now(), time.Time{})
		if err := o.app.store.SpendCode(o.j.ctx, o.p.Scope, s.account.Name, s.stored.CodeSpent); err != nil {
			o.j.warn("the use of a one-time code was not stored", err)
		}
	}
}

// approveTestWrite holds a write to what an agent's is held to. A test cannot wait for a person, so what would need one is refused.
func (o *outing) approveTestWrite(ctx context.Context, account string, w *runner.Write) error {
	p, err := o.app.Current(ctx, o.p)
	if err == nil {
		err = o.app.Authorise(p, run.MayTeach, "")
	}
	if err != nil || administers(p, "") {
		return err
	}
	l := &lesson.Lesson{Operation: "run", URL: o.URL, Account: account, Hosts: o.fence}
	send := &record.Send{Content: w.Content, Recording: new(record.Recording)}
	var payment string
	for _, send.Control = range append([]string{""}, w.Controls...) {
		payment = cmp.Or(payment, pays(send))
		l.Steps = append(l.Steps, lesson.Step{Do: connector.Click, Target: send.Control})
	}
	if payment != "" {
		return run.Fail(run.Blocked, "%s was not sent: it seems to be a payment, as %s, and only an administrator's own test may make one", w.Content, payment)
	}
	sent := slices.DeleteFunc(slices.Clone(w.Content.Pairs), func(pair guard.Pair) bool { return o.clean(pair.Value) != pair.Value })
	if err = o.app.vetLesson(ctx, p, l, sent...); run.StatusOf(err) == run.Blocked {
		cause, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "a lesson's write is real, and "), ". Teach with")
		return run.Fail(run.Blocked, "%s was not sent: %s. Test with other values, or ask an administrator to run the test.", w.Content, cause)
	}
	return err
}
