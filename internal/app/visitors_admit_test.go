package app

import "testing"

func TestWhatAVisitorIsCountedBy(t *testing.T) {
	proxies := []string{"10.0.0.0/24", "fd00::7"}
	for _, tc := range []struct {
		address   string
		forwarded []string
		want      string
	}{
		{"192.0.2.1:4000", nil, "192.0.2.1"},
		{"192.0.2.1:4000", []string{"192.0.2.99"}, "192.0.2.1"},
		{"[::ffff:192.0.2.1]:4000", nil, "192.0.2.1"},
		{"10.0.0.5:4000", nil, "10.0.0.5"},
		{"10.0.0.5:4000", []string{"192.0.2.99, 192.0.2.1"}, "192.0.2.1"},
		{"10.0.0.5:4000", []string{"192.0.2.99", "192.0.2.1:5000, 10.0.0.6"}, "192.0.2.1"},
		{"10.0.0.5:4000", []string{"192.0.2.99, unknown"}, "10.0.0.5"},
		{"[fd00::7]:4000", []string{"2001:db8:1:2ff::9"}, "2001:db8:1:200::/56"},
	} {
		if got := (Peer{tc.address, tc.forwarded}).network(proxies); got != tc.want {
			t.Errorf("%s with %q counts as %s; want %s", tc.address, tc.forwarded, got, tc.want)
		}
	}
}
