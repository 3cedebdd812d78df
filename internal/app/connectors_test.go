package app

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

func emptyApp(t *testing.T) *App {
	t.Helper()
	a, err := Open(t.Context(), t.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

// orderFile returns a connector file, with each pair of texts replaced.
func orderFile(t *testing.T, edits ...string) []byte {
	t.Helper()
	file, err := os.ReadFile("../connector/testdata/order.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return []byte(strings.NewReplacer(edits...).Replace(string(file)))
}

var (
	patchEdit = []string{"name: Save", "name: Send"}
	minorEdit = []string{"maxLength: 20", "maxLength: 40"}
	majorEdit = []string{"maxLength: 20", "maxLength: 10"}
)

func numbered(version string, edit []string) []string {
	return append([]string{"version: 1.0.0", "version: " + version}, edit...)
}

func TestLoadPicksTheVersion(t *testing.T) {
	a := emptyApp(t)
	for _, step := range []struct {
		why      string
		edits    []string
		activate bool
		want     string
	}{
		{"a new connector keeps its number", nil, false, "1.0.0 created=true active=true"},
		{"the same file changes nothing", nil, false, "1.0.0 created=false active=true"},
		{"an edit gets the next number", patchEdit, false, "1.0.1 created=true active=true"},
		{"the same edit again adds nothing", patchEdit, false, "1.0.1 created=false active=true"},
		{"an old file does not roll back", nil, false, "1.0.0 created=false active=false"},
		{"a looser input is minor", minorEdit, false, "1.1.0 created=true active=true"},
		{"a breaking change waits", majorEdit, false, "2.0.0 created=true active=false"},
		{"until it is asked for", majorEdit, true, "2.0.0 created=false active=true"},
		{"a free number is kept", numbered("2.5.0", majorEdit), false, "2.5.0 created=true active=true"},
		{"a lower number waits", numbered("2.4.0", majorEdit), false, "2.4.0 created=true active=false"},
		{"a small number hides no break", numbered("2.5.1", []string{"maxLength: 20", "maxLength: 5"}), false, "2.5.1 created=true active=false"},
	} {
		loaded, err := a.Load(t.Context(), Local, orderFile(t, step.edits...), step.activate)
		if got := fmt.Sprintf("%s created=%t active=%t", loaded.Version, loaded.Created, loaded.Active); err != nil || got != step.want {
			t.Fatalf("%s: got %s, %v; want %s", step.why, got, err, step.want)
		}
		if active, err := a.Connector(t.Context(), Local, loaded.ID, ""); err != nil || (active.Version == loaded.Version) != loaded.Active {
			t.Fatalf("%s: the active version is %v, %v", step.why, active, err)
		}
	}
}

func TestPublishGivesEachItsOwnNumber(t *testing.T) {
	a := emptyApp(t)
	c, err := connector.Parse(orderFile(t, "version: 1.0.0\n", ""))
	if err != nil {
		t.Fatal(err)
	}
	versions := make([]string, 6)
	var all sync.WaitGroup
	for i := range versions {
		all.Go(func() {
			if v, err := a.publish(t.Context(), Local, c, nil, "taught", ""); err != nil || !v.Active {
				t.Errorf("publish = %v, %v", v, err)
			} else {
				versions[i] = v.Connector.Version
			}
		})
	}
	all.Wait()
	slices.Sort(versions)
	if got := strings.Join(versions, " "); got != "1.0.0 1.0.1 1.0.2 1.0.3 1.0.4 1.0.5" || c.Version != "" {
		t.Errorf("published %s, and left the document at %q", got, c.Version)
	}

	breaking, err := connector.Parse(orderFile(t, majorEdit...))
	if err != nil {
		t.Fatal(err)
	}
	if v, err := a.publish(t.Context(), Local, breaking, nil, "taught", ""); err != nil || v.Active || v.Connector.Version != "2.0.0" {
		t.Errorf("a breaking change was published as %+v, %v", v, err)
	}
}

func TestRollbackWalksBack(t *testing.T) {
	a, id := emptyApp(t), "shop-add-order"
	for _, edits := range [][]string{nil, patchEdit, minorEdit} {
		if _, err := a.Load(t.Context(), Local, orderFile(t, edits...), false); err != nil {
			t.Fatal(err)
		}
	}
	if d, err := a.Diff(t.Context(), Local, id, "", ""); err != nil || d.From != "1.0.1" || d.To != "1.1.0" {
		t.Errorf("the last change is %+v, %v", d, err)
	}
	for _, want := range []string{"1.0.1", "1.0.0"} {
		if d, err := a.Rollback(t.Context(), Local, id); err != nil || d.To != want {
			t.Fatalf("Rollback = %+v, %v; want %s", d, err, want)
		}
	}
	if d, err := a.Diff(t.Context(), Local, id, "", ""); err != nil || d.From != "1.0.0" || d.To != "1.1.0" {
		t.Errorf("what is not active yet is %+v, %v", d, err)
	}
	_, err := a.Rollback(t.Context(), Local, id)
	if failure, ok := errors.AsType[*run.Failure](err); !ok || failure.Status != run.Invalid {
		t.Errorf("a rollback past the first version gave %v", err)
	}
	if _, err := a.Activate(t.Context(), Local, id, "3.0.0"); !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), "1.1.0, 1.0.1, 1.0.0") {
		t.Errorf("activating a version that is not there gave %v", err)
	}
}
