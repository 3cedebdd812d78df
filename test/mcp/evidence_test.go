package mcp

import (
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

func TestAPushTokenOpensNoDoor(t *testing.T) {
	w := bareWorld(t)
	token := must(w.app.IssueToken(t.Context(), app.Local, app.TokenRequest{Member: w.token(run.Administrator).Member, Actions: []run.Action{run.MayPush}}))
	for i, d := range doors {
		client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
		if session, err := client.Connect(t.Context(), d.transport(w, token.Value), &sdk.ClientSessionOptions{ProtocolVersion: d.protocol}); err == nil {
			t.Errorf("%s lets it in (%v)", d.name, session.Close())
		}
		refusals := must(w.app.AuditLog(t.Context(), app.Local, app.AuditFilter{Action: "access", Limit: 99}))
		if len(refusals) <= i || !strings.Contains(refusals[0].Detail["reason"], "can only push evidence") {
			t.Errorf("%s did not refuse it for what it is: %+v", d.name, refusals)
		}
	}
}
