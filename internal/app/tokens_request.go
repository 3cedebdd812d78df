package app

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/govern/roles"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

const (
	defaultLife = "90d"
	maxLifeDays = 3650
	maxLabel    = 100
	maxScope    = 200
)

// A TokenRequest asks for a token. A list that is left out is no limit.
type TokenRequest struct {
	Member     string       `json:"member"`
	Label      string       `json:"label,omitempty" doc:"What it is for."`
	Connectors []string     `json:"connectors,omitzero"`
	Actions    []run.Action `json:"actions,omitzero"`
	Accounts   []string     `json:"accounts,omitzero"`
	ExpiresIn  string       `json:"expires_in,omitempty" doc:"Such as 30m, 12h or 7d, or never. The default is 90d."`
}

func (r TokenRequest) token(member Member) (t Token, problems []run.Problem) {
	problem := func(field, format string, args ...any) {
		problems = append(problems, run.Problem{Field: field, Message: field + " " + fmt.Sprintf(format, args...)})
	}
	names := func(field string, given []string, valid func(string) bool) {
		switch i := slices.IndexFunc(given, func(name string) bool { return !valid(name) }); {
		case given != nil && len(given) == 0: // whoever sends it means none, and would get all
			problem(field, "is empty: name at least one, or leave it out for no limit")
		case len(given) > maxScope:
			problem(field, "has more than %d names", maxScope)
		case i >= 0:
			problem(field, "has %s, which cannot name one", connector.Quote(given[i]))
		}
	}
	names("connectors", r.Connectors, connector.IsSlug)
	names("accounts", r.Accounts, connector.IsAccount)
	if r.Actions != nil && len(r.Actions) == 0 {
		problem("actions", "is empty: name at least one, or leave it out for no limit")
	}
	for _, action := range distinct(r.Actions) {
		switch {
		case action == run.MayPush:
			if len(distinct(r.Actions))+len(r.Connectors)+len(r.Accounts) > 1 {
				problem("actions", "has push, which goes with no other action, connector or account")
			}
		case !slices.Contains(roles.Actions, action):
			problem("actions", "has %s: use %s, or push alone", connector.Quote(string(action)), roles.List(roles.Actions, ", "))
			return t, problems
		case action == run.MayApprove && member.Kind == store.Agent:
			problem("actions", "has approve, which no agent may do")
		case !roles.Has(member.Role, action):
			problem("actions", "has %s, which the role %s lacks", action, member.Role)
		}
	}
	if len([]rune(r.Label)) > maxLabel || strings.ContainsFunc(r.Label, unicode.IsControl) {
		problem("label", "must be one line of at most %d characters", maxLabel)
	}
	t = Token{Member: member.Name, Terms: store.Terms{
		Label: auditText(r.Label), Connectors: distinct(r.Connectors), Actions: distinct(r.Actions), Accounts: distinct(r.Accounts),
	}}
	if life, ok := parseLife(cmp.Or(r.ExpiresIn, defaultLife)); !ok {
		problem("expires_in", "must be a time such as 30m, 12h or 7d, of at most %dd, or never", maxLifeDays)
	} else if life > 0 {
		t.Expires = time.Now().Add(life)
	}
	return t, problems
}

// parseLife returns 0 only for "never".
func parseLife(text string) (life time.Duration, ok bool) {
	const day = 24 * time.Hour
	if text == "never" {
		return 0, true
	}
	life, err := time.ParseDuration(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		var days int64
		days, err = strconv.ParseInt(number, 10, 16) // 16 bits of days cannot overflow a duration
		life = time.Duration(days) * day
	}
	return life, err == nil && life > 0 && life <= maxLifeDays*day
}

func distinct[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
