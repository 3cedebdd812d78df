package app

import (
	"cmp"
	"context"
	"fmt"

	"github.com/clickwright/clickwright/internal/prove/chain"
	"github.com/clickwright/clickwright/internal/run"
)

// An AutomationRun says which code of an automation is run.
type AutomationRun struct {
	Draft bool `json:"draft,omitempty" doc:"Run the draft, although there is an approved version. One that has only a draft needs no such word."`
}

// RunAutomation begins a test run of an automation's code, with its own url, account and allowance of writes.
func (a *App) RunAutomation(ctx context.Context, p run.Principal, key string, request AutomationRun, watch func(run.Event)) (Steered, error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return Steered{}, err
	}
	_, item, err := a.itemOfKind(ctx, p.Scope, key, chain.Automation)
	if err != nil {
		return Steered{}, err
	}
	c := item.Agreed()
	if request.Draft || !item.InForce() {
		if err := item.NeedsDraft("", ""); err != nil {
			return Steered{}, err
		}
		c = item.Draft.Content
	}
	return a.BeginTest(ctx, p, TestRun{Code: c.Code, URL: c.URL, Account: c.Account, Hosts: c.Hosts, MaxWrites: c.Writes()}, watch)
}

// An AutomateRequest asks the built-in agent for a case's automation.
type AutomateRequest struct {
	URL       string   `json:"url,omitempty" doc:"The application under test. The default, as for account and hosts, is that of the case's automation so far."`
	Account   string   `json:"account,omitempty"`
	Hosts     []string `json:"hosts,omitempty"`
	MaxWrites int      `json:"max_writes,omitempty" doc:"How many writes all tries together may make: 0."`
	MaxTries  int      `json:"max_tries,omitempty" doc:"How often the test may be run: 4."`
	Replace   bool     `json:"replace,omitempty" doc:"Take the place of the draft that the automation has."`
	AgentSettings
}

const keepChecks = "\nThis test was approved for the case before. Keep its title but for the marker, and each of its checks that the case still asks for:\n"

// Automate begins a run in which the agent writes and proves the test of an approved case. Where the test
// passes, or shows the application to be wrong, it becomes the draft of the case's automation.
func (a *App) Automate(ctx context.Context, p run.Principal, key string, request AutomateRequest, watch func(run.Event)) (Steered, error) {
	if err := a.AuthoriseProject(p, run.MayTeach); err != nil {
		return Steered{}, err
	}
	g, item, err := a.itemOfKind(ctx, p.Scope, key, chain.Case)
	if err == nil {
		err = agreed(g, item)
	}
	if err != nil {
		return Steered{}, err
	}
	proposal := chain.Proposal{Kind: chain.Automation, Content: chain.Content{Title: item.Approved.Title, Case: item.Approved.Ref}}
	if was := g.AutomationOf(item.Key); was != nil {
		if was.Draft != nil && !request.Replace {
			return Steered{}, run.Fail(run.Invalid, "%s has a draft by %s: discard it, or ask to replace it", was.Key, was.Draft.By)
		} else if was.Draft != nil {
			proposal.Key, proposal.Digest = was.Key, was.Draft.Digest
		}
		if err := a.loadCode(ctx, p.Scope, was); err != nil {
			return Steered{}, err
		}
		// A test that proves less than this one could not be submitted.
		if was.Approved != nil && len(request.Instructions)+len(was.Approved.Code) < maxMessage-len(keepChecks) {
			request.Instructions += keepChecks + was.Approved.Code
		}
		last := was.Latest()
		if request.URL = cmp.Or(request.URL, last.URL); request.URL == last.URL && request.Hosts == nil {
			request.Account, request.Hosts = cmp.Or(request.Account, last.Account), last.Hosts
		}
	}
	begun, err := a.WriteTest(ctx, p, WriteTestRequest{
		URL: request.URL, Goal: item.Approved.Words(), Marker: item.Approved.Ref.Marker(), Account: request.Account, Hosts: request.Hosts,
		MaxWrites: request.MaxWrites, MaxTries: request.MaxTries, AgentSettings: request.AgentSettings,
	}, watch)
	if err != nil {
		return Steered{}, err
	}
	j := begun.o.j
	proposal.Account, proposal.Hosts = a.ifStored(j.ctx, p.Scope, j.run.Account), append([]string{}, request.Hosts...)
	return Steered{begun.o, func() Taught {
		taught := begun.work()
		if taught.Test == nil || taught.Authoring == nil || taught.Authoring.Verdict == run.Unfinished {
			return taught
		}
		// The test has run and written, so a draft that cannot be stored must not change how the run ended.
		taught.Analysis = &run.Analysis{Of: string(item.Approved.Ref)}
		code, err := a.store.Artifact(j.ctx, p.Scope, j.run.ID, run.TestFile)
		if err == nil {
			proposal.Code, proposal.URL, proposal.MaxWrites = string(code), taught.Test.URL, &taught.Test.Writes
			taught.Analysis.Drafts, err = a.proposeAsModel(j.ctx, p, proposal)
		}
		if err != nil {
			taught.Message += fmt.Sprintf(" But %v. To keep the code, run `clickwright automation add --case %s --run %s`.", err, item.Key, j.run.ID)
		}
		return taught
	}}, nil
}
