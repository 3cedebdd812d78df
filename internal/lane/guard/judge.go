package guard

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/lane/sheet"
	"github.com/clickwright/clickwright/internal/run"
)

var (
	tokenName   = regexp.MustCompile(`(?i)csrf|xsrf|token|nonce|sectok|viewstate`)
	messageName = regexp.MustCompile(`(?i)/(message|msg|error|errors|detail|title|reason|error_description)(/\d+)?$|^/errors?/`)
	goodNews    = words(`saved|created|added|recorded|submitted|sent|placed|received|stored|booked|updated|success(ful(ly)?)?|thank`)
	crash       = words(`internal|unexpected(ly)?|exception|time[d ]*out|server error|went wrong|database|deadlock|unavailable`)
	negation    = words(`not|no|nothing|none|never|cannot|can.t|couldn.t|wasn.t|unable|failed|already|prohibited|must|before`)
)

// Trouble returns the failure that an HTTP status stands for when it answers a request that is no write, or nil.
func Trouble(address string, status int, header http.Header) *run.Failure {
	if status < 400 {
		return nil
	}
	address, _, _ = strings.Cut(address, "?")
	failure := run.Fail(run.Drift, "the site answered %s with %d %s", address, status, http.StatusText(status))
	switch {
	case status == http.StatusTooManyRequests:
		failure.Status, failure.Passing, failure.RetryAfter = run.Busy, true, cmp.Or(retryAfter(header), 5*time.Second)
	case status >= 500 || status == http.StatusRequestTimeout:
		failure.Status, failure.Passing, failure.RetryAfter = run.Unavailable, true, retryAfter(header)
	case status == http.StatusForbidden:
		failure.Status = run.Refused
	}
	return failure
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.Atoi(value); err == nil {
		return time.Duration(min(max(seconds, 1), 86400)) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(at), time.Second), 24*time.Hour)
	}
	return 0
}

// Judge reads the site's own reply to a write. It returns nil if that leaves the
// write's fate to the page, and voids the write if the site turned it down.
func (g *Guard) Judge(reply *Reply) *run.Failure {
	failure := JudgeReply(reply)
	if failure != nil && failure.Status != run.Unknown {
		g.Void()
	}
	return failure
}

// JudgeReply is [Guard.Judge] without the note. Any status but unknown means that nothing was written.
func JudgeReply(reply *Reply) *run.Failure {
	status := strconv.Itoa(reply.Status) + " " + http.StatusText(reply.Status)
	if reply.Status >= 500 || reply.Status == http.StatusRequestTimeout {
		return run.Fail(run.Unknown, "the site answered the write with %s", status)
	}
	if reply.Status == http.StatusTooManyRequests {
		return Trouble("the write", reply.Status, reply.Header)
	}
	said, objects, partly := replyWords(reply)
	switch {
	case reply.Status < 400 && !objects:
		return nil
	// GraphQL and its like report a crash with a 200.
	case partly || takenAnyway(said) || (reply.Status < 400 && crash.MatchString(said)):
		return run.Fail(run.Unknown, "the site answered the write with %s and said %s", status, Quote(said))
	case reply.Status == http.StatusUnauthorized:
		return run.Fail(run.SignIn, "the sign-in ended just as the write was sent; the next call signs in again")
	case reply.Status == http.StatusMethodNotAllowed, reply.Status == http.StatusNotFound && !strings.Contains(reply.Header.Get("Content-Type"), "json"):
		return run.Mismatch(run.Drift, "the site to take the write", status)
	}
	return Refusal(cmp.Or(said, status))
}

// Refusal returns the failure of a call to which the site said those words.
func Refusal(said string) *run.Failure {
	if letters := []rune(said); len(letters) > 600 {
		said = string(letters[:600]) + "…"
	}
	return run.Fail(run.Refused, "the site said: %s", said)
}

// replyWords returns what a reply says. objects is true of JSON that reports an error, and partly of that which has data too.
func replyWords(reply *Reply) (said string, objects, partly bool) {
	if pairs, err := jsonPairs(reply.Body); err == nil && len(pairs) > 0 {
		var messages []string
		for _, pair := range pairs {
			top, _, _ := strings.Cut(pair.Name[1:], "/")
			value := strings.ToLower(pair.Value)
			objects = objects || ((top == "error" || top == "errors") && value != "" && value != "false" && value != "0") ||
				((pair.Name == "/success" || pair.Name == "/ok") && value == "false") || (pair.Name == "/status" && value == "error")
			partly = partly || (top == "data" && value != "") || ((pair.Name == "/success" || pair.Name == "/ok") && value == "true") ||
				(pair.Name == "/id" && value != "") || reply.Status == http.StatusCreated || reply.Status == http.StatusAccepted
			if messageName.MatchString(pair.Name) && pair.Kind == "" && pair.Value != "" && !slices.Contains(messages, pair.Value) {
				messages = append(messages, pair.Value)
			}
		}
		return strings.Join(messages, " "), objects, partly && objects && reply.Status < 400
	}
	if reply.Status < 400 {
		return "", false, false
	}
	text, _ := reply.Text()
	page, err := sheet.Parse(text)
	if err != nil {
		return "", false, false
	}
	signs := page.Signs()
	if complaints := Complaints(sheet.Signs{}, signs); len(complaints) > 0 {
		return strings.Join(complaints, " "), false, false
	}
	return strings.Join(signs.Lines[:min(3, len(signs.Lines))], " "), false, false
}

var clauses = regexp.MustCompile(`(?i)[.;!] |\b(but|however|although|though)\b`)

// takenAnyway is true of "Saved, but the e-mail could not be sent", and not of "It could not be saved".
func takenAnyway(said string) bool {
	return slices.ContainsFunc(clauses.Split(said, -1), func(clause string) bool {
		return goodNews.MatchString(clause) && !negation.MatchString(clause)
	})
}
