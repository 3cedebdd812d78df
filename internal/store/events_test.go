package store

import (
	"context"
	"fmt"
	"testing"

	"github.com/clickwright/clickwright/internal/run"
)

func follow(t *testing.T, s *Store, id string, after int) (lines []string) {
	t.Helper()
	for e, err := range s.Follow(t.Context(), home, id, after) {
		check(t, err)
		lines = append(lines, fmt.Sprint(e.Seq, " ", e.Kind, " ", e.Message))
	}
	return lines
}

func TestFollow(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, owner := t.Context(), at.open(t)
		for _, reader := range []*Store{owner, at.open(t)} {
			id := start(t, owner, "")
			first := must(owner.AddEvent(ctx, home, run.Event{RunID: id, Kind: run.Started, Message: "past"}))
			// Each event is added only once the one before was seen, so the rest are live.
			for e, err := range reader.Follow(ctx, home, id, 0) {
				check(t, err)
				switch e.Kind {
				case run.Started:
					equal(t, "event", e, first)
					must(owner.AddEvent(ctx, home, run.Event{RunID: id, Kind: run.Noted, Message: "a\x00\xff"}))
				case run.Noted:
					check(t, owner.FinishRun(ctx, home, id, done))
				default:
					equal(t, "last event", e.Kind, run.Finished)
				}
			}
			equal(t, "after 1", follow(t, reader, id, 1), []string{"2 note a\uFFFD\uFFFD", "3 finished ok"})
			equal(t, "after the end", follow(t, reader, id, 3), nil)
			wantErr(t, errOf(owner.AddEvent(ctx, home, run.Event{RunID: id, Kind: run.Noted})), ErrNotHeld)
		}
		equal(t, "watchers left", len(owner.watchers.byRun), 0)
	})
}

func TestFollowEndsWithItsContext(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		s := at.open(t)
		id := start(t, s, "")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		must(s.AddEvent(ctx, home, run.Event{RunID: id, Kind: run.Started}))
		var last error
		for _, last = range s.Follow(ctx, home, id, 0) {
			cancel()
		}
		wantErr(t, last, context.Canceled)
	})
}

func TestEventsAreNumberedWithoutGaps(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, stores := t.Context(), []*Store{at.open(t), at.open(t)}
		id := start(t, stores[0], "")
		added := make([]bool, 40)
		together(len(added), func(i int) {
			if i == len(added)/2 {
				wantErr(t, stores[0].FinishRun(ctx, home, id, done), nil)
				return
			}
			_, err := stores[i%2].AddEvent(ctx, home, run.Event{RunID: id, Kind: run.Noted})
			if added[i] = err == nil; err != nil {
				wantErr(t, err, ErrNotHeld)
			}
		})
		var want []string
		for _, ok := range added {
			if ok {
				want = append(want, fmt.Sprint(len(want)+1, " note "))
			}
		}
		equal(t, "events", follow(t, stores[1], id, 0), append(want, fmt.Sprint(len(want)+1, " finished ok")))
	})
}
