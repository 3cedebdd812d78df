package store

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	leaseLength = 30 * time.Second
	renewEvery  = 10 * time.Second
)

func (s *Store) lockPath(owner string) string {
	return filepath.Join(s.dir, ownersFolder, owner+".lock")
}

// enrol makes this store an owner. The lock comes before the row, so that
// nobody who finds the row can find the file unlocked.
func (s *Store) enrol(ctx context.Context) (err error) {
	if err := os.MkdirAll(filepath.Join(s.dir, ownersFolder), folderMode); err != nil {
		return err
	}
	s.owner = newID("owner_")
	if s.lock, err = awaitLock(ctx, s.lockPath(s.owner)); err != nil {
		return err
	}
	if err := s.renew(ctx); err != nil {
		return errors.Join(err, s.lock.Close(), os.Remove(s.lockPath(s.owner)))
	}
	return nil
}

// renew also restores the row of an owner that was given up for dead while it
// slept. The runs and leases that were taken from it stay lost.
func (s *Store) renew(ctx context.Context) error {
	at := now()
	_, err := s.db.exec(ctx, `INSERT INTO owners (id, expires) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET expires = excluded.expires`, s.owner, at+leaseLength.Microseconds())
	if err == nil {
		s.renewed.Store(at)
	}
	return err
}

// stayAlive renews a lease that the heartbeat has missed, as it does while a
// laptop sleeps, so that new work is not taken for a dead owner's.
func (s *Store) stayAlive(ctx context.Context) error {
	if now()-s.renewed.Load() < (leaseLength - renewEvery).Microseconds() {
		return nil
	}
	return s.renew(ctx)
}

func (s *Store) beat(ctx context.Context) {
	ticker := time.NewTicker(renewEvery)
	defer ticker.Stop()
	for {
		select {
		case <-s.closing:
			return
		case <-ticker.C:
			if err := s.upkeep(ctx); err != nil {
				slog.WarnContext(ctx, "upkeep of the data folder failed, and will be tried again", "error", err)
			}
		}
	}
}

func (s *Store) upkeep(ctx context.Context) error {
	if err := s.renew(ctx); err != nil {
		return err
	}
	overdue := s.overdue.retry(ctx)
	_, err := s.Recover(ctx)
	return errors.Join(overdue, err)
}

// dead reports whether an owner's lease has expired, or the kernel has dropped its lock.
func (s *Store) dead(ctx context.Context, owner string) (bool, error) {
	if owner == s.owner {
		return false, nil
	}
	var expires int64
	err := s.db.reader.row(ctx, `SELECT expires FROM owners WHERE id = $1`, owner).Scan(&expires)
	if noRows(err) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return expires < now() || abandoned(s.lockPath(owner)), nil
}

// forget removes an owner and its leases.
func (s *Store) forget(ctx context.Context, owner string) error {
	err := s.db.transact(ctx, func(ctx context.Context, q querier) error {
		if _, err := q.exec(ctx, `DELETE FROM leases WHERE owner = $1`, owner); err != nil {
			return err
		}
		_, err := q.exec(ctx, `DELETE FROM owners WHERE id = $1`, owner)
		return err
	})
	// An owner that only slept still holds its file, and needs it when it wakes.
	if path := s.lockPath(owner); err == nil && abandoned(path) {
		_ = os.Remove(path) // another process may have been quicker
	}
	return err
}

// retire is an orderly death. Whatever part of it fails, others do once the lock is gone.
func (s *Store) retire(ctx context.Context) error {
	overdue := s.overdue.retry(ctx)
	_, err := s.endRunsOf(ctx, s.owner)
	return errors.Join(overdue, err, s.lock.Close(), s.forget(ctx, s.owner))
}

// A backlog holds the endings that the database refused, as on a full disk.
// Nobody recovers a live owner's run or lease, so the owner must try again.
type backlog struct {
	mu    sync.Mutex
	tasks []func(context.Context) error
}

// insist runs the task, and keeps it for later if it fails for a reason that may pass.
func (b *backlog) insist(ctx context.Context, task func(context.Context) error) error {
	err := task(context.WithoutCancel(ctx))
	if err != nil && !errors.Is(err, ErrNotHeld) && !errors.Is(err, ErrNotFound) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.tasks = append(b.tasks, task)
	}
	return err
}

func (b *backlog) retry(ctx context.Context) error {
	b.mu.Lock()
	tasks := b.tasks
	b.tasks = nil
	b.mu.Unlock()
	for i, task := range tasks {
		// The rest would fail alike, each after its own wait, and hold up the next renewal.
		if err := b.insist(ctx, task); err != nil {
			b.mu.Lock()
			b.tasks = append(b.tasks, tasks[i+1:]...)
			b.mu.Unlock()
			return err
		}
	}
	return nil
}
