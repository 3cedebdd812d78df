// Package jobs runs background work on River: the sweep of held calls, and their webhooks.
//
// A job may run twice, so none of them reaches a site. Its arguments are ids,
// and never a secret or an input. The work itself is behind [Tasks].
package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

const (
	sweepEvery = 10 * time.Second
	jobTimeout = 30 * time.Second
	// webhookAttempts spans about six days, as River waits the fourth power of the attempt, in seconds.
	webhookAttempts = 20
)

// Tasks are what the jobs do.
type Tasks struct {
	// Sweep runs at the start, and then every ten seconds in one of the folder's servers.
	Sweep func(ctx context.Context, q *Queue) error
	// Announce sends the webhook of a held call. It is tried again after an error.
	Announce func(ctx context.Context, scope run.Scope, approvalID string) error
}

type sweepArgs struct{}

func (sweepArgs) Kind() string { return "sweep_approvals" }

// InsertOpts gives a sweep one attempt, as the next comes sooner than a retry would.
func (sweepArgs) InsertOpts() river.InsertOpts { return river.InsertOpts{MaxAttempts: 1} }

type announceArgs struct {
	Org      string `json:"org"`
	Project  string `json:"project"`
	Approval string `json:"approval"`
}

func (announceArgs) Kind() string { return "announce_approval" }

// InsertOpts counts finished jobs as duplicates too, so an approval that is queued twice is announced once.
func (announceArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{MaxAttempts: webhookAttempts, UniqueOpts: river.UniqueOpts{ByArgs: true}}
}

// A Queue is this process's workers.
type Queue struct {
	db     *sql.DB
	client *river.Client[*sql.Tx]
}

// Start opens the data folder's queue, and works on it until [Queue.Stop].
func Start(ctx context.Context, s *store.Store, tasks Tasks, log *slog.Logger) (*Queue, error) {
	log = slog.New(warnings{log.Handler()})
	db, err := s.OpenJobs(ctx, func(db *sql.DB) error {
		migrator, err := rivermigrate.New(riversqlite.New(db), &rivermigrate.Config{Logger: log})
		if err == nil {
			_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("open the job queue: %w", err)
	}
	q, workers := &Queue{db: db}, river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, _ *river.Job[sweepArgs]) error { return tasks.Sweep(ctx, q) }))
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[announceArgs]) error {
		return tasks.Announce(ctx, run.Scope{Org: job.Args.Org, Project: job.Args.Project}, job.Args.Approval)
	}))
	q.client, err = river.NewClient(riversqlite.New(db), &river.Config{
		Logger: log, Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}},
		// On SQLite, River's listener would ask twenty times a second.
		PollOnly:   true,
		JobTimeout: jobTimeout, RescueStuckJobsAfter: 2 * jobTimeout, CompletedJobRetentionPeriod: time.Hour,
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(river.PeriodicInterval(sweepEvery),
			func() (river.JobArgs, *river.InsertOpts) { return sweepArgs{}, nil }, &river.PeriodicJobOpts{RunOnStart: true})},
	})
	if err == nil {
		err = q.client.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the job queue: %w", err), db.Close())
	}
	return q, nil
}

// Announce queues the webhook of a held call.
func (q *Queue) Announce(ctx context.Context, scope run.Scope, approvalID string) error {
	_, err := q.client.Insert(ctx, announceArgs{Org: scope.Org, Project: scope.Project, Approval: approvalID}, nil)
	return err
}

// Stop cancels the jobs that are running, which a later start takes up again.
func (q *Queue) Stop() error {
	return errors.Join(q.client.StopAndCancel(context.Background()), q.db.Close())
}

// warnings drops River's account of its routine.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
