package secrets

import (
	"errors"
	"strings"
	"testing"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestRotatingAKeyFile(t *testing.T) {
	t.Setenv(KeyVariable, "")
	dir := t.TempDir()
	first := sure(LoadKey(dir))
	old := first.Seal([]byte("old"), "here")
	next := sure(NextKey(dir))
	if again := sure(NextKey(dir)); next.ID() == first.ID() || again.ID() != next.ID() {
		t.Errorf("the keys are %s, %s and, after an interruption, %s", first.ID(), next.ID(), again.ID())
	}
	if got := sure(sure(LoadKey(dir)).Open(old, "here")); string(got) != "old" || next.Sealed(old) {
		t.Errorf("meanwhile the old value reads %q", got)
	}
	if err := DropOldKeys(dir); err != nil {
		t.Fatal(err)
	}
	last := sure(LoadKey(dir))
	if _, err := last.Open(old, "here"); !errors.Is(err, ErrWrongKey) || last.ID() != next.ID() {
		t.Errorf("afterwards the key is %s, and the old value gives %v", last.ID(), err)
	}
}

func TestRotatingAKeyInTheEnvironment(t *testing.T) {
	dir, key := t.TempDir(), newKey()
	t.Setenv(KeyVariable, key)
	t.Setenv(OldKeysVariable, "")
	old := sure(LoadKey(dir)).Seal([]byte("old"), "here")
	if _, err := NextKey(dir); err == nil || !strings.Contains(err.Error(), OldKeysVariable) {
		t.Errorf("without a new key: %v", err)
	}
	t.Setenv(KeyVariable, newKey())
	t.Setenv(OldKeysVariable, newKey()+", "+key)
	if got := sure(sure(NextKey(dir)).Open(old, "here")); string(got) != "old" {
		t.Errorf("the old value reads %q", got)
	}
	t.Setenv(OldKeysVariable, "hunter2")
	if _, err := LoadKey(dir); err == nil || !strings.Contains(err.Error(), OldKeysVariable) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("with a bad old key: %v", err)
	}
}
