package app

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
	"github.com/clickwright/clickwright/internal/run"
)

func twoProcesses(t *testing.T) (apps [2]*App) {
	dir := t.TempDir()
	for i := range apps {
		apps[i] = sure(Open(t.Context(), dir, slog.New(slog.DiscardHandler)))
		t.Cleanup(func() { _ = apps[i].Close() })
	}
	return apps
}

func turnOf(t *testing.T, a *App) *turn {
	j := &journal{app: a, ctx: t.Context(), scope: Local.Scope, run: &run.Run{}, guard: &guard.Guard{}}
	return sure(a.takeTurn(t.Context(), j, "shop"))
}

func (l *line) awaitWaiters(n int) {
	for waiting := 0; waiting < n; runtime.Gosched() {
		l.mu.Lock()
		waiting = len(l.waiting)
		l.mu.Unlock()
	}
}

func TestNoSignInHasTwoRunsAtOnce(t *testing.T) {
	apps := twoProcesses(t)
	var users [4]atomic.Int32
	var all sync.WaitGroup
	for seed := range uint64(12) {
		all.Go(func() {
			random, a := rand.New(rand.NewPCG(seed, 1)), apps[seed%2]
			l := a.line(Local.Scope, "shop")
			for range 40 {
				ctx, cancel := context.WithCancel(t.Context())
				impatient, c := random.IntN(5) == 0, claim{connector: string(rune('a' + random.IntN(3))), among: 1 + random.IntN(len(users))}
				if impatient {
					go cancel()
				}
				s, err := a.queue(ctx, l, c)
				if cancel(); err != nil {
					if !impatient {
						t.Errorf("seed %d: %v", seed, err)
					}
					continue
				}
				if users[s.number].Add(1) != 1 || s.number >= c.among {
					t.Errorf("seed %d got the sign-in %d of %d, and not alone", seed, s.number, c.among)
				}
				runtime.Gosched()
				users[s.number].Add(-1)
				l.leave(s)
			}
		})
	}
	all.Wait()
}

func TestConnectorsAreServedInRotation(t *testing.T) {
	l := new(line)
	held := sure(l.join(t.Context(), claim{among: 1}))
	var order strings.Builder
	var all sync.WaitGroup
	for i, id := range "aaaabbc" {
		all.Go(func() {
			s := sure(l.join(t.Context(), claim{connector: string(id), among: 1}))
			order.WriteRune(id)
			l.leave(s)
		})
		l.awaitWaiters(i + 1)
	}
	l.leave(held)
	if all.Wait(); order.String() != "abcabaa" {
		t.Errorf("the order was %s", &order)
	}
}

func TestAProcessThatAlwaysHasARunWaitingLetsAnotherIn(t *testing.T) {
	apps := twoProcesses(t)
	var done atomic.Bool
	var all sync.WaitGroup
	first := turnOf(t, apps[0])
	for range 3 {
		all.Go(func() {
			for !done.Load() {
				turnOf(t, apps[0]).end()
			}
		})
	}
	apps[0].line(Local.Scope, "shop").awaitWaiters(3)
	first.end()
	turnOf(t, apps[1]).end()
	done.Store(true)
	all.Wait()
}

func TestASpareTurnGivesWay(t *testing.T) {
	apps := twoProcesses(t)
	spare := func(use func(context.Context, *turn)) bool {
		return apps[0].spareTurn(t.Context(), Local.Scope, "shop", 0, &connector.Connector{}, use)
	}
	for _, caller := range apps {
		turnOf(t, apps[0]).end()
		taken := make(chan *turn, 1)
		lent := spare(func(ctx context.Context, lent *turn) {
			if lent.journal.guard.Mark != nil || lent.account.Refresh(ctx) == nil {
				t.Error("a spare turn could write, or sign in")
			}
			go func() { taken <- turnOf(t, caller) }()
			receive(t, ctx.Done())
		})
		if !lent {
			t.Fatal("a free sign-in was not lent")
		}
		held := receive(t, taken)
		if spare(func(context.Context, *turn) {}) {
			t.Error("a sign-in was lent while a run had it")
		}
		held.end()
	}
}
