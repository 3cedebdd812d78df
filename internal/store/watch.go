package store

import (
	"context"
	"slices"
	"sync"
	"time"
)

// pollEvery is how soon a change that another process made is seen.
const pollEvery = 50 * time.Millisecond

// watch calls look whenever the run may have changed, until look is done or fails.
func (s *Store) watch(ctx context.Context, runID string, look func() (done bool, err error)) error {
	// Listening starts before the first look, so that no change falls between them.
	changed := s.watchers.add(runID)
	defer s.watchers.remove(runID, changed)
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		done, err := look()
		if done && err == nil {
			return nil
		}
		select {
		case <-s.closing:
			return ErrClosed // and not whatever a closed database made of the last look
		default:
		}
		if err != nil {
			return err
		}
		select {
		case <-changed:
		case <-poll.C:
		case <-s.closing:
			return ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// watchers are those in this process who wait on a run.
type watchers struct {
	mu    sync.Mutex
	byRun map[string][]chan struct{}
}

func (w *watchers) add(runID string) chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byRun == nil {
		w.byRun = map[string][]chan struct{}{}
	}
	changed := make(chan struct{}, 1)
	w.byRun[runID] = append(w.byRun[runID], changed)
	return changed
}

func (w *watchers) remove(runID string, changed chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.byRun[runID] = slices.DeleteFunc(w.byRun[runID], func(c chan struct{}) bool { return c == changed })
	if len(w.byRun[runID]) == 0 {
		delete(w.byRun, runID)
	}
}

// wake never blocks: a slow watcher finds all that it missed in the database.
func (w *watchers) wake(runID string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, changed := range w.byRun[runID] {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}
