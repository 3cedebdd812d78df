package limits

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
)

// A Limit names one reason to answer busy.
type Limit string

// The limits.
const (
	AtOnce       Limit = "at_once"
	SiteMinute   Limit = "site_minute"
	CallerMinute Limit = "caller_minute"
	CallerDay    Limit = "caller_day"
	// SiteAsked is the site's own Retry-After, and has no setting.
	SiteAsked Limit = "site_asked"
)

// All lists the limits.
var All = []Limit{AtOnce, SiteMinute, CallerMinute, CallerDay, SiteAsked}

// Variable returns the name of the limit's setting in the environment.
func (l Limit) Variable() string { return "CLICKWRIGHT_LIMIT_" + strings.ToUpper(string(l)) }

// Settings give each limit its number of calls. A limit that is absent is off.
type Settings map[Limit]int64

const maxSetting = 1_000_000_000

// Defaults returns settings that stop a runaway loop and no real use: a batch
// may make 50 calls a second, and these allow ten times that.
func Defaults() Settings {
	return Settings{AtOnce: 256, SiteMinute: 30_000, CallerMinute: 30_000, CallerDay: 5_000_000}
}

// Read returns the defaults as the environment changes them. The error names each bad setting.
func Read(getenv func(string) string) (Settings, error) {
	settings := Defaults()
	var mistakes []error
	for _, limit := range All {
		text := strings.TrimSpace(getenv(limit.Variable()))
		if _, settable := settings[limit]; !settable || text == "" {
			continue
		}
		if strings.EqualFold(text, "off") {
			delete(settings, limit)
			continue
		}
		// Zero is refused, since some would mean no calls by it and others no limit.
		calls, err := strconv.ParseInt(text, 10, 64)
		if err != nil || calls < 1 || calls > maxSetting {
			mistakes = append(mistakes, fmt.Errorf("%s is %s: set it to a whole number from 1 to %d, or to off", limit.Variable(), connector.Quote(text), maxSetting))
		}
		settings[limit] = calls
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	return settings, nil
}
