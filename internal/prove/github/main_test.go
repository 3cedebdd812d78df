package github_test

import (
	"flag"
	"testing"
)

// TestMain seeds the property tests, so that a failure repeats. -rapid.seed=0 tries other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
