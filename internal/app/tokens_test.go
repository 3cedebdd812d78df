package app

import (
	"errors"
	"testing"
)

func TestFirstTokenIsMadeOnceAndCanBeReplaced(t *testing.T) {
	a, ctx := emptyApp(t), t.Context()
	first, err := a.FirstToken(ctx, Administrator)
	if err != nil {
		t.Fatal(err)
	}
	if p, err := a.Authenticate(ctx, first); err != nil || p != Administrator {
		t.Errorf("the first token stands for %v, %v", p, err)
	}
	if again, err := a.FirstToken(ctx, Administrator); err != nil || again != "" {
		t.Errorf("a second start made %q, %v", again, err)
	}
	if a.SetToken(ctx, Administrator, "two words") == nil {
		t.Error("a token that no header can carry was taken")
	}
	if err := a.SetToken(ctx, Administrator, "another"); err != nil {
		t.Fatal(err)
	}
	for _, token := range []string{first, "", "two words"} {
		if _, err := a.Authenticate(ctx, token); !errors.Is(err, ErrBadToken) {
			t.Errorf("Authenticate(%q) = %v", token, err)
		}
	}
}
