package replay

import (
	"net/http"
	"strings"

	"github.com/clickwright/clickwright/internal/browser"
	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/lane/guard"
)

// relays reports whether the request only carries the sign-in on: it renews a token, or is the form of a
// single sign-on. A lesson meets neither unless its sign-in happens to age. It is called with the gate's lock held.
func (g *gate) relays(r *browser.Request, m *guard.Message, content guard.Content) bool {
	if g.job.Connector.SignIn == nil || m.Method != http.MethodPost || g.mayBeWrite(&connector.Request{}, content) {
		return false
	}
	if !r.Navigation {
		return guard.Renews(content) && !content.CarriesAny(g.job.Values)
	}
	// Before the first step, a page has been told nothing that it could write.
	abroad := !strings.EqualFold(r.Header.Get("Origin"), m.URL.Scheme+"://"+m.URL.Host)
	return (g.step.ID == "" && abroad) || (g.step.Write() == nil && guard.Asserts(content))
}
