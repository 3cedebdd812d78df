package guard

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/clickwright/clickwright/internal/lane/sheet"
	"github.com/clickwright/clickwright/internal/run"
)

func replyOf(status int, body string) *Reply {
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	if strings.HasPrefix(body, "{") {
		header.Set("Content-Type", "application/json")
	}
	if status/100 == 3 {
		header.Set("Location", "/notes")
	}
	return &Reply{Status: status, Header: header, Body: []byte(body), URL: message("POST /notes").URL}
}

func verdict(failure *run.Failure) (run.Status, string) {
	if failure == nil {
		return run.OK, ""
	}
	return failure.Status, failure.Error()
}

// Any status but ok and unknown tells the caller that it is safe to write again.
func TestJudgeReply(t *testing.T) {
	for _, tc := range []struct {
		code   int
		body   string
		status run.Status
		says   string
	}{
		{302, "", run.OK, ""},
		{200, `<p class=error>The page decides.</p>`, run.OK, ""},
		{200, `{"id": 7, "errors": [], "error": null}`, run.OK, ""},
		{200, `{"rows": [{"error": "of something else"}]}`, run.OK, ""},

		{200, `{"ok": false, "message": "Out of stock"}`, run.Refused, "Out of stock"},
		{200, `{"data": {"add": null}, "errors": [{"message": "Not allowed"}]}`, run.Refused, "Not allowed"},
		{422, `{"errors": {"name": ["is taken"]}}`, run.Refused, "is taken"},
		{400, `<h1>Shop</h1><p class=error>It could not be saved.</p>`, run.Refused, "said: It could not be saved."},
		{409, `<p>This was already submitted.</p>`, run.Refused, "already"},
		{404, `{"detail": "No such order"}`, run.Refused, "No such order"},
		{403, "", run.Refused, "403 Forbidden"},
		{404, `<h1>Not found</h1>`, run.Drift, "404"},
		{401, "", run.SignIn, "signs in again"},
		{429, "", run.Busy, "429"},

		{500, `{"error": "Nothing was saved"}`, run.Unknown, "500"},
		{504, "", run.Unknown, "504"},
		{408, "", run.Unknown, "408"},
		{200, `{"data": {"id": 7}, "errors": [{"message": "No index"}]}`, run.Unknown, "No index"},
		{400, `{"error": "Order created. The card was declined."}`, run.Unknown, "Order created"},
		{400, `{"error": "The e-mail could not be sent, but the order was saved"}`, run.Unknown, "was saved"},
		{400, `{"error": "Could not send the e-mail. The order was saved."}`, run.Unknown, "was saved"},
		{201, `{"id": 7, "error": "The mail server is down"}`, run.Unknown, "mail server"},
		{200, `{"success": true, "errors": ["The mail server is down"]}`, run.Unknown, "mail server"},
	} {
		if status, said := verdict(JudgeReply(replyOf(tc.code, tc.body))); status != tc.status || !strings.Contains(said, tc.says) {
			t.Errorf("%d %s is %s (%s); want %s with %q", tc.code, tc.body, status, said, tc.status, tc.says)
		}
	}
}

func TestRetryAfterIsBounded(t *testing.T) {
	for value, want := range map[string]time.Duration{"30": 30 * time.Second, "-1": time.Second, "99999999999": 24 * time.Hour, "soon": 5 * time.Second} {
		if got := Trouble(base, http.StatusTooManyRequests, http.Header{"Retry-After": {value}}).RetryAfter; got != want {
			t.Errorf("Retry-After: %s is %s; want %s", value, got, want)
		}
	}
}

func TestAftermath(t *testing.T) {
	const (
		always = `<p class=error>Your trial ends soon.</p>`
		empty  = `<input name=title>`
		filled = `<input name=title value="Fire drill">`
	)
	signs := func(page string) sheet.Signs {
		parsed, err := sheet.Parse(always + page)
		if err != nil {
			t.Fatal(err)
		}
		return parsed.Signs()
	}
	for _, tc := range []struct {
		code               int
		page, confirmation string
		status             run.Status
	}{
		{302, `<p>The note was saved.</p>` + empty, "saved", run.OK},
		{302, `<p role=alert>Done.</p>` + empty, "Done", run.OK},
		{302, `<p role=alert>The note was saved.</p>` + filled, "saved", run.OK},
		{302, `<p role=alert>Your changes are live.</p>` + filled, "changes are live", run.OK},
		{302, `<p role=alert>Notiz gespeichert.</p>` + filled, "gespeichert", run.OK},
		{200, `<p class=error>Saved, but the e-mail failed.</p>` + filled, "saved", run.OK},

		{200, `<p class=error>Too long.</p>` + empty, "saved", run.Refused},
		{200, `<p role=alert>Too long.</p>` + filled, "saved", run.Refused},
		{302, `<p role=alert>It could not be saved.</p>` + filled, "saved", run.Refused},

		{200, `<p>The note was saved.</p><p class=error>Too long.</p>` + filled, "saved", run.Unknown},
		{200, filled, "saved", run.Unknown},
		{302, `<p>It wasn't saved.</p>`, "saved", run.Unknown},
		{302, `<p>Your note is unsaved.</p>`, "saved", run.Unknown},
		{302, `<p>Nothing was saved.</p>`, "saved", run.Unknown},
		{302, `<p>0 notes saved.</p>`, "saved", run.Unknown},
		{302, `<p>Error: the note could not be saved.</p>`, "saved", run.Unknown},
	} {
		a := Aftermath{
			Before: signs(empty), After: signs(tc.page), Reply: replyOf(tc.code, ""), Navigated: true, Returned: true, Taught: 302, Confirmation: tc.confirmation,
			Facts: Facts{Controls: map[string]Control{"title": {Name: "title", Shown: "Fire drill", Value: "Fire drill"}}},
		}
		if status, said := verdict(a.Doubt()); status != tc.status {
			t.Errorf("%d and then %s is %s (%s); want %s", tc.code, tc.page, status, said, tc.status)
		}
	}
}
