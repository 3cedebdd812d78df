package mcp

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/clickwright/clickwright/internal/prove/export"
	"github.com/clickwright/clickwright/internal/run"
)

func TestAConnectorIsExported(t *testing.T) {
	eachDoor(t, func(w *world, d door) {
		a := w.connect(d, w.token(run.Viewer).Value)
		var file export.File
		must(0, json.Unmarshal([]byte(a.call("connector_export", `{"id": "demo-submit-invoice", "inputs": {"amount": 12.50}}`, "").text), &file))
		if file.Name != "demo-submit-invoice.spec.ts" || !strings.Contains(file.Code, "amount: '12.50'") || !file.Writes {
			w.Errorf("the export is %+v", file)
		}
		a.call("connector_export", `{"id": "demo-submit-invoice", "as": "cypress"}`, run.Invalid)
	})
}
