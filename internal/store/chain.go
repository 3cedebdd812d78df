package store

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/run"
)

// ErrChanged reports a change to something that another has changed since it was read.
var ErrChanged = errors.New("it has changed since it was read")

// A ChainItem is a requirement, a case or an automation. The store does not look into its documents.
type ChainItem struct {
	Key string
	// Revision counts its changes, and is 0 for one that is not stored yet.
	Revision int
	// Head is all of it but any code, and Code is that of its draft.
	Head, Code []byte
}

// A ChainUpdate is an item as it is to be, with the revision at which it was read.
type ChainUpdate struct {
	ChainItem
	// Subject is the [TrialSubject] of its approved code.
	Subject string
	// Changes are the entries for its history, of which there is at least one.
	Changes [][]byte
	// Approved, if there is one, is stored for good under the number Version.
	Version  int
	Approved []byte
	Audit    []AuditEntry
}

// UpdateChain stores all of the updates with their audit entries, or none. It fails with [ErrChanged]
// if an item is no longer at its revision, or a new one's key has been taken. It is durable.
func (s *Store) UpdateChain(ctx context.Context, scope run.Scope, updates ...ChainUpdate) error {
	return s.db.durably(ctx, func(ctx context.Context, q querier) error {
		// Rows are locked in one order, and the audit chain last, so that two of these cannot wait for each other.
		for _, u := range slices.SortedFunc(slices.Values(updates), func(a, b ChainUpdate) int { return strings.Compare(a.Key, b.Key) }) {
			if err := s.updateChainItem(ctx, q, scope, u); err != nil {
				return about("item", u.Key, err)
			}
		}
		for _, u := range updates {
			for _, entry := range u.Audit {
				if err := s.appendAudit(scope, entry, nil)(ctx, q); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (s *Store) updateChainItem(ctx context.Context, q querier, scope run.Scope, u ChainUpdate) error {
	changed, err := q.exec(ctx, `INSERT INTO chain_items (org, project, id, revision, subject, head, code) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (org, project, id) DO UPDATE SET revision = excluded.revision, subject = excluded.subject, head = excluded.head, code = excluded.code
		WHERE chain_items.revision = $8`, scope.Org, scope.Project, u.Key, u.Revision+len(u.Changes), u.Subject,
		s.box.Seal(u.Head, place(scope, "chain-item", u.Key)), s.sealOptional(u.Code, place(scope, "chain-code", u.Key)), u.Revision)
	if err := mustChange(changed, err, ErrChanged); err != nil {
		return err
	}
	for i, document := range u.Changes {
		revision := u.Revision + i + 1
		if _, err := q.exec(ctx, `INSERT INTO chain_changes (org, project, item, revision, document) VALUES ($1, $2, $3, $4, $5)`,
			scope.Org, scope.Project, u.Key, revision, s.box.Seal(document, place(scope, "chain-change", u.Key, strconv.Itoa(revision)))); err != nil {
			return err
		}
	}
	if u.Approved != nil {
		_, err = q.exec(ctx, `INSERT INTO chain_versions (org, project, item, version, document) VALUES ($1, $2, $3, $4, $5)`,
			scope.Org, scope.Project, u.Key, u.Version, s.box.Seal(u.Approved, place(scope, "chain-version", u.Key, strconv.Itoa(u.Version))))
	}
	return err
}

// ChainItems returns all of the scope's items as they were at one moment, without their code.
func (s *Store) ChainItems(ctx context.Context, scope run.Scope) ([]ChainItem, error) {
	return collect(ctx, s.db.reader, func(row scanner) (item ChainItem, err error) {
		if err = row.Scan(&item.Key, &item.Revision, &item.Head); err == nil {
			item.Head, err = s.box.Open(item.Head, place(scope, "chain-item", item.Key))
		}
		return item, err
	}, `SELECT id, revision, head FROM chain_items WHERE org = $1 AND project = $2`, scope.Org, scope.Project)
}

// ChainCode returns the code of an item's draft, or [ErrChanged] if the item is no longer at that revision.
func (s *Store) ChainCode(ctx context.Context, scope run.Scope, key string, revision int) (code []byte, err error) {
	err = s.db.reader.row(ctx, `SELECT code FROM chain_items WHERE org = $1 AND project = $2 AND id = $3 AND revision = $4`,
		scope.Org, scope.Project, key, revision).Scan(&code)
	if noRows(err) {
		err = ErrChanged
	} else if err == nil {
		code, err = s.openOptional(code, place(scope, "chain-code", key))
	}
	return code, about("item", key, err)
}

// ChainVersion decodes an approved version.
func (s *Store) ChainVersion(ctx context.Context, scope run.Scope, key string, version int, into any) error {
	var sealed []byte
	err := s.db.reader.row(ctx, `SELECT document FROM chain_versions WHERE org = $1 AND project = $2 AND item = $3 AND version = $4`,
		scope.Org, scope.Project, storable(key), version).Scan(&sealed)
	if err == nil {
		err = s.openJSON(sealed, place(scope, "chain-version", key, strconv.Itoa(version)), into)
	}
	return about("version", key+"@"+strconv.Itoa(version), err)
}

// ChainChanges returns an item's last changes up to a revision, the newest first.
func (s *Store) ChainChanges(ctx context.Context, scope run.Scope, key string, revision, limit int) ([][]byte, error) {
	return collect(ctx, s.db.reader, func(row scanner) ([]byte, error) {
		var sealed []byte
		var at int
		if err := row.Scan(&at, &sealed); err != nil {
			return nil, err
		}
		return s.box.Open(sealed, place(scope, "chain-change", key, strconv.Itoa(at)))
	}, `SELECT revision, document FROM chain_changes WHERE org = $1 AND project = $2 AND item = $3 AND revision <= $4 ORDER BY revision DESC LIMIT $5`,
		scope.Org, scope.Project, key, revision, limit)
}
