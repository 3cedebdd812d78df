package store

import (
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

// A SigningKey is one of the installation's keys for receipts and proofs. Only the newest has its Private half.
type SigningKey struct {
	Number          int64
	Public, Private []byte
	Created         time.Time
}

func signingKeyPlace(number int64) string {
	return place(run.DefaultScope, "signing-key", strconv.FormatInt(number, 10))
}

// SigningKeys returns every key that there has been, the newest first.
func (s *Store) SigningKeys(ctx context.Context) ([]SigningKey, error) {
	return collect(ctx, s.db.reader, func(row scanner) (key SigningKey, err error) {
		var number int64
		var sealed []byte
		if err = row.Scan(&number, &sealed); err == nil {
			err = s.openJSON(sealed, signingKeyPlace(number), &key)
		}
		return key, about("signing key", strconv.FormatInt(number, 10), err)
	}, `SELECT number, pair FROM signing_keys WHERE org = $1 AND project = $2 ORDER BY number DESC`, run.DefaultScope.Org, run.DefaultScope.Project)
}

// AddSigningKey durably stores the key that follows last, which is the zero value for the first, and erases
// the private half of last. Of any number who try, one succeeds, and the rest get [ErrExists].
func (s *Store) AddSigningKey(ctx context.Context, last SigningKey, public, private []byte) error {
	last.Private = nil
	retired, err := json.Marshal(last)
	if err != nil {
		return err
	}
	number := last.Number + 1
	next, err := json.Marshal(SigningKey{Number: number, Public: public, Private: private, Created: timeOf(now())})
	if err != nil {
		return err
	}
	org, project := run.DefaultScope.Org, run.DefaultScope.Project
	return about("signing key", strconv.FormatInt(number, 10), s.db.durably(ctx, func(ctx context.Context, q querier) error {
		added, err := q.exec(ctx, `INSERT INTO signing_keys (org, project, number, pair) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
			org, project, number, s.box.Seal(next, signingKeyPlace(number)))
		if err := mustChange(added, err, ErrExists); err != nil {
			return err
		}
		_, err = q.exec(ctx, `UPDATE signing_keys SET pair = $4 WHERE org = $1 AND project = $2 AND number = $3`,
			org, project, last.Number, s.box.Seal(retired, signingKeyPlace(last.Number)))
		return err
	}))
}
