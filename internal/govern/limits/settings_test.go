package limits

import (
	"maps"
	"strings"
	"testing"
)

func TestEnvironmentChangesTheDefaults(t *testing.T) {
	env := map[string]string{"CLICKWRIGHT_LIMIT_AT_ONCE": " 3 ", "CLICKWRIGHT_LIMIT_CALLER_DAY": "Off", "CLICKWRIGHT_LIMIT_SITE_ASKED": "1"}
	got, err := Read(func(name string) string { return env[name] })
	want := Settings{AtOnce: 3, SiteMinute: Defaults()[SiteMinute], CallerMinute: Defaults()[CallerMinute]}
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestBadSettingIsNamed(t *testing.T) {
	for _, text := range []string{"0", "-1", "1.5", "1,000", "10/min", "none", "1000000001", "99999999999999999999"} {
		_, err := Read(func(string) string { return text })
		for limit := range Defaults() {
			if err == nil || !strings.Contains(err.Error(), limit.Variable()+` is "`+text+`": set it to a whole number`) {
				t.Errorf("%s=%s gave %v", limit.Variable(), text, err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{"", "off", "+7", "0", "1e3", "\xff"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		settings, err := Read(func(string) string { return text })
		for limit, calls := range settings {
			if err != nil || calls < 1 || calls > maxSetting {
				t.Errorf("%q set %s to %d, with the error %v", text, limit, calls, err)
			}
		}
	})
}
