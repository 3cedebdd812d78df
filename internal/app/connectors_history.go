package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/Masterminds/semver/v3"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

// A history is a connector's versions, the highest first. A new connector's is empty.
type history []store.Version

func (a *App) historyOf(ctx context.Context, p run.Principal, id string) (history, error) {
	versions, err := a.store.Versions(ctx, p.Scope, id)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	return versions, err
}

func (h history) active() *connector.Connector {
	for _, version := range h {
		if version.Active {
			return version.Connector
		}
	}
	return nil
}

func (h history) next(c *connector.Connector) string {
	if len(h) == 0 {
		return connector.NextVersion("", nil, c)
	}
	return connector.NextVersion(h[0].Connector.Version, h.active(), c)
}

// succeededBy reports whether c may replace the active version with nobody asked.
func (h history) succeededBy(c *connector.Connector) bool {
	active := h.active()
	if active == nil || connector.Bump(active, c) == connector.Major {
		return false
	}
	version, err := semver.NewVersion(c.Version)
	return err == nil && version.GreaterThan(semver.MustParse(active.Version))
}

// twin returns a version that differs from c at most in its number, so that
// loading an edited file twice adds one version. It prefers c's own, then the active one.
func (h history) twin(c *connector.Connector) *store.Version {
	var found *store.Version
	for i, version := range h {
		if !sameDocument(*version.Connector, *c) {
			continue
		}
		if version.Connector.Version == c.Version {
			return &h[i]
		}
		if found == nil || version.Active {
			found = &h[i]
		}
	}
	return found
}

func sameDocument(a, b connector.Connector) bool {
	a.Version = b.Version
	first, errA := json.Marshal(a)
	second, errB := json.Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}
