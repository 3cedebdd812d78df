package roles

import (
	"math/rand"
	"testing"
	"testing/quick"

	"github.com/clickwright/clickwright/internal/run"
)

func some[T any](all []T, bits uint8) (chosen []T) {
	for i, item := range all {
		if bits>>i&1 == 1 {
			chosen = append(chosen, item)
		}
	}
	return chosen
}

func TestLimitsOnlyTakeAway(t *testing.T) {
	names := []string{"shop", "payroll"}
	holds := func(role, action, actions, connectors, accounts, id uint8, agent bool) bool {
		whole := run.Principal{Name: "ann", Role: All[int(role)%len(All)]}
		p := whole
		p.Agent, p.Actions, p.Connectors, p.Accounts = agent, some(Actions, actions), some(names, connectors), some(names, accounts)
		wanted, on := Actions[int(action)%len(Actions)], append(names, "")[id%3]
		if err := Check(p, wanted, on); err != nil {
			return run.StatusOf(err) == run.Blocked
		}
		return Check(whole, wanted, on) == nil && (!agent || wanted != run.MayApprove) && (CheckGrant(p) != nil || (!agent && !p.Limited()))
	}
	if err := quick.Check(holds, &quick.Config{Rand: rand.New(rand.NewSource(1)), MaxCount: 5000}); err != nil {
		t.Error(err)
	}
}

func TestNoRoleMayDoNothing(t *testing.T) {
	for _, p := range []run.Principal{{}, {Role: "owner"}} {
		for _, action := range Actions {
			if Check(p, action, "") == nil || CheckRun(p, &run.Run{}) == nil {
				t.Errorf("%+v may %s", p, action)
			}
		}
	}
}
