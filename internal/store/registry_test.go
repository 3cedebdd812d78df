package store

import (
	"errors"
	"fmt"
	"testing"
)

func names(versions []Version) (lines []string) {
	for _, v := range versions {
		lines = append(lines, fmt.Sprint(v.Connector.ID, " ", v.Connector.Version, " ", v.Active))
	}
	return lines
}

func TestPublish(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, a, b := t.Context(), at.open(t), at.open(t)
		p := publication("shop", "1.9.0", false)
		p.Private, p.RunID = []byte("recording"), "run_1"
		first := must(a.Publish(ctx, home, p))
		equal(t, "versions", must(b.Versions(ctx, home, "shop")), []Version{*first})
		equal(t, "document", must(b.Connector(ctx, home, "shop", "")), p.Connector)
		equal(t, "private", string(must(b.Private(ctx, home, "shop", ""))), "recording")

		p.Connector.Goal = "changed"
		wantErr(t, errOf(a.Publish(ctx, home, p)), ErrExists)
		equal(t, "goal", must(a.Connector(ctx, home, "shop", "1.9.0")).Goal, "")

		must(a.Publish(ctx, home, publication("shop", "1.10.0", true)))
		must(a.Publish(ctx, home, publication("shop", "1.2.0", false)))
		must(a.Publish(ctx, home, publication("bank", "1.0.0", false)))
		equal(t, "active in the other store", must(b.Connector(ctx, home, "shop", "")).Version, "1.10.0")
		equal(t, "no private part", must(b.Private(ctx, home, "shop", "1.2.0")), nil)
		equal(t, "versions", names(must(b.Versions(ctx, home, "shop"))), []string{"shop 1.10.0 true", "shop 1.9.0 false", "shop 1.2.0 false"})
		equal(t, "connectors", names(must(b.Connectors(ctx, home))), []string{"bank 1.0.0 true", "shop 1.10.0 true"})

		wantErr(t, errOf(a.Connector(ctx, home, "shop", "3.0.0")), ErrNotFound)
		wantErr(t, a.Activate(ctx, home, "shop", "3.0.0", "admin"), ErrNotFound)
		if errOf(a.Publish(ctx, home, publication("shop", "v2", true))) == nil {
			t.Error("a version that is not semver was published")
		}
	})
}

func TestPublishTogether(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, stores := t.Context(), []*Store{at.open(t), at.open(t)}
		together(12, func(i int) {
			_, err := stores[i%2].Publish(ctx, home, publication("shop", fmt.Sprint("1.0.", i/2), true))
			if err != nil {
				wantErr(t, err, ErrExists)
			}
		})
		equal(t, "versions", len(must(stores[0].Versions(ctx, home, "shop"))), 6)
		equal(t, "active versions", len(must(stores[0].Connectors(ctx, home))), 1)
	})
}

func TestRollbacksWalkBack(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		ctx, s := t.Context(), at.open(t)
		rollBackAll := func() (path []string) {
			for range 10 {
				version, err := s.Previous(ctx, home, "shop")
				if errors.Is(err, ErrNotFound) {
					break
				}
				check(t, s.Activate(ctx, home, "shop", version, "admin"))
				path = append(path, version)
			}
			return path
		}
		for _, version := range []string{"1.0.0", "1.1.0", "1.2.0"} {
			must(s.Publish(ctx, home, publication("shop", version, true)))
		}
		check(t, s.Activate(ctx, home, "shop", "1.2.0", "admin"))
		equal(t, "rollbacks", rollBackAll(), []string{"1.1.0", "1.0.0"})

		must(s.Publish(ctx, home, publication("shop", "1.3.0", true)))
		equal(t, "rollbacks past versions that were rolled back", rollBackAll(), []string{"1.0.0"})
	})
}
