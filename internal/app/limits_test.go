package app

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

func TestBadLimitStopsTheStart(t *testing.T) {
	t.Setenv("CLICKWRIGHT_LIMIT_CALLER_DAY", "many")
	_, err := Open(t.Context(), t.TempDir(), slog.New(slog.DiscardHandler))
	if err == nil || !strings.HasPrefix(err.Error(), `CLICKWRIGHT_LIMIT_CALLER_DAY is "many"`) {
		t.Errorf("got %v", err)
	}
}

func TestBackOffCoversEveryConnectorOfTheSite(t *testing.T) {
	a := emptyApp(t)
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()
	a.backOff(gone, Local.Scope, &connector.Connector{ID: "add", URL: "https://Shop.example:443/orders"}, time.Hour)
	for address, want := range map[string]run.Status{"https://shop.example/list": run.Busy, "https://shop.example:8443/": ""} {
		c := &connector.Connector{ID: "list", URL: address}
		_, err := a.admit(t.Context(), Local, c)
		if later := a.sitePaused(t.Context(), Local.Scope, c); run.StatusOf(err) != want || run.StatusOf(later) != want {
			t.Errorf("%s: got %v, then %v; want the status %q", address, err, later, want)
		}
	}
}
