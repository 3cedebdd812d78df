package store

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/run"
)

// An Account is a site's named secrets and saved sign-in.
type Account struct {
	Name  string
	Hosts []string
	// Secrets and SignIn are left out of JSON, so that no route returns them by accident.
	Secrets map[string]string `json:"-"`
	// Rejected is the site's words when it refused the secrets, or empty.
	Rejected string
	// SignIn is the saved sign-in, which the store does not read.
	SignIn []byte `json:"-"`
	// SignInRev grows on each change of SignIn, even across a deletion of the account.
	SignInRev int64
	// Updated is when the account was last put.
	Updated time.Time
}

const selectAccounts = `SELECT name, hosts, secrets, rejected, sign_in, sign_in_rev, updated FROM accounts
	WHERE org = $1 AND project = $2 AND secrets IS NOT NULL`

// PutAccount makes or replaces an account, and clears its rejection. The saved
// sign-in is kept only if the hosts and secrets are the same as before.
func (s *Store) PutAccount(ctx context.Context, scope run.Scope, name string, hosts []string, secrets map[string]string) error {
	if name == "" {
		return errors.New("an account needs a name")
	}
	hostsJSON, err := json.Marshal(append([]string{}, hosts...))
	if err != nil {
		return err
	}
	secretsJSON, err := json.Marshal(secrets)
	if err != nil {
		return err
	}
	return about("account", name, s.db.transact(ctx, func(ctx context.Context, q querier) error {
		// This locks the row, whether or not it was there.
		var oldHosts, oldSecrets []byte
		err := q.row(ctx, `INSERT INTO accounts (org, project, name, updated) VALUES ($1, $2, $3, $4)
			ON CONFLICT (org, project, name) DO UPDATE SET updated = excluded.updated RETURNING hosts, secrets`,
			scope.Org, scope.Project, name, now()).Scan(&oldHosts, &oldSecrets)
		if err != nil {
			return err
		}
		// Old secrets that cannot be read count as different, so that a damaged account can be replaced.
		old := Account{Name: name}
		if oldSecrets != nil && (s.decodeAccount(scope, &old, oldHosts, oldSecrets) != nil || !old.has(hosts, secrets)) {
			if _, err := s.saveSignIn(ctx, q, scope, name, nil); err != nil {
				return err
			}
		}
		_, err = q.exec(ctx, `UPDATE accounts SET hosts = $4, secrets = $5, rejected = '' WHERE org = $1 AND project = $2 AND name = $3`,
			scope.Org, scope.Project, name, string(hostsJSON), s.box.Seal(secretsJSON, place(scope, "secrets", name)))
		return err
	}))
}

func (a *Account) has(hosts []string, secrets map[string]string) bool {
	return maps.Equal(a.Secrets, secrets) && slices.Equal(slices.Sorted(slices.Values(a.Hosts)), slices.Sorted(slices.Values(hosts)))
}

// Account returns one account, with its secrets and sign-in opened.
func (s *Store) Account(ctx context.Context, scope run.Scope, name string) (*Account, error) {
	account, err := s.scanAccount(scope, s.db.reader.row(ctx, selectAccounts+` AND name = $3`, scope.Org, scope.Project, name))
	if err != nil {
		return nil, about("account", name, err)
	}
	return &account, nil
}

// Accounts returns the scope's accounts by name.
func (s *Store) Accounts(ctx context.Context, scope run.Scope) ([]Account, error) {
	accounts, err := collect(ctx, s.db.reader, func(row scanner) (Account, error) {
		account, err := s.scanAccount(scope, row)
		return account, about("account", account.Name, err)
	}, selectAccounts, scope.Org, scope.Project)
	slices.SortFunc(accounts, func(a, b Account) int { return strings.Compare(a.Name, b.Name) })
	return accounts, err
}

func (s *Store) scanAccount(scope run.Scope, row scanner) (a Account, err error) {
	var hosts, secrets, signIn []byte
	var updated int64
	if err := row.Scan(&a.Name, &hosts, &secrets, &a.Rejected, &signIn, &a.SignInRev, &updated); err != nil {
		return a, err
	}
	a.Updated = timeOf(updated)
	if err := s.decodeAccount(scope, &a, hosts, secrets); err != nil {
		return a, err
	}
	a.SignIn, err = s.openOptional(signIn, place(scope, "sign-in", a.Name))
	return a, err
}

func (s *Store) decodeAccount(scope run.Scope, a *Account, hosts, secrets []byte) error {
	if err := s.openJSON(secrets, place(scope, "secrets", a.Name), &a.Secrets); err != nil {
		return err
	}
	if a.Secrets == nil {
		a.Secrets = map[string]string{}
	}
	return json.Unmarshal(hosts, &a.Hosts)
}

// DeleteAccount removes an account with its secrets and sign-in.
func (s *Store) DeleteAccount(ctx context.Context, scope run.Scope, name string) error {
	changed, err := s.db.exec(ctx, `UPDATE accounts
		SET hosts = '[]', secrets = NULL, rejected = '', sign_in = NULL, sign_in_rev = sign_in_rev + 1
		WHERE org = $1 AND project = $2 AND name = $3 AND secrets IS NOT NULL`, scope.Org, scope.Project, name)
	return about("account", name, mustChange(changed, err, ErrNotFound))
}

// SaveSignIn replaces the account's saved sign-in, and returns its new revision.
// An empty state clears it.
func (s *Store) SaveSignIn(ctx context.Context, scope run.Scope, name string, state []byte) (rev int64, err error) {
	err = s.db.write(ctx, func(ctx context.Context, q querier) error {
		rev, err = s.saveSignIn(ctx, q, scope, name, state)
		return err
	})
	return rev, about("account", name, err)
}

func (s *Store) saveSignIn(ctx context.Context, q querier, scope run.Scope, name string, state []byte) (rev int64, err error) {
	err = q.row(ctx, `UPDATE accounts SET sign_in = $4, sign_in_rev = sign_in_rev + 1
		WHERE org = $1 AND project = $2 AND name = $3 AND secrets IS NOT NULL RETURNING sign_in_rev`,
		scope.Org, scope.Project, name, s.sealOptional(state, place(scope, "sign-in", name))).Scan(&rev)
	return rev, err
}

// RejectAccount records that the site refused the account's secrets, in the
// site's words; empty words clear that. It is durable and outlives its context,
// because a forgotten rejection means another try, and tries lock accounts.
func (s *Store) RejectAccount(ctx context.Context, scope run.Scope, name, words string) error {
	return about("account", name, s.db.durably(context.WithoutCancel(ctx), func(ctx context.Context, q querier) error {
		changed, err := q.exec(ctx, `UPDATE accounts SET rejected = $4
			WHERE org = $1 AND project = $2 AND name = $3 AND secrets IS NOT NULL`, scope.Org, scope.Project, name, storable(words))
		return mustChange(changed, err, ErrNotFound)
	}))
}
