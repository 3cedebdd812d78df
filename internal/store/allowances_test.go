package store

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

func TestAllowancesAreSpentTogetherOrNotAtAll(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		s, ctx := at.open(t), t.Context()
		noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
		both := func(now time.Time) []Allowance {
			return []Allowance{{"day", 2, noon.Add(12 * time.Hour)}, {"minute", 1, now.Add(time.Minute)}}
		}
		for _, turn := range []struct {
			after time.Duration
			short []Shortage
		}{
			{0, nil},
			{59 * time.Second, []Shortage{{1, noon.Add(time.Minute)}}},
			{time.Minute, nil}, // the refusal took nothing from the day
			{61 * time.Second, []Shortage{{0, noon.Add(12 * time.Hour)}, {1, noon.Add(2 * time.Minute)}}},
		} {
			now := noon.Add(turn.after)
			equal(t, "foreseen after "+turn.after.String(), must(s.Shortages(ctx, home, now, both(now))), turn.short)
			equal(t, "short after "+turn.after.String(), must(s.Spend(ctx, home, now, both(now))), turn.short)
		}
		other := run.Scope{Org: "default", Project: "other"}
		check(t, s.AddProject(ctx, other))
		equal(t, "short in another project", must(s.Spend(ctx, other, noon, both(noon))), nil)
	})
}

func TestOwnersShareAnAllowance(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		stores, now := []*Store{at.open(t), at.open(t)}, time.Now()
		var spent atomic.Int64
		together(40, func(i int) {
			if len(must(stores[i%2].Spend(t.Context(), home, now, []Allowance{{"day", 25, now.Add(time.Hour)}}))) == 0 {
				spent.Add(1)
			}
		})
		equal(t, "spent", spent.Load(), 25)
	})
}

func TestSitePauseOnlyGrows(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		s, ctx, noon := at.open(t), t.Context(), time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
		for _, minutes := range []time.Duration{1, 3, 2} {
			check(t, s.PauseSite(ctx, home, "shop.example", noon.Add(minutes*time.Minute)))
		}
		equal(t, "the end", must(s.SitePause(ctx, home, "shop.example")), noon.Add(3*time.Minute))
		equal(t, "another site's end", must(s.SitePause(ctx, home, "bank.example")), timeOf(0))
	})
}
