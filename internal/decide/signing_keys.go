package decide

import (
	"context"

	"github.com/clickwright/clickwright/internal/app"
	"github.com/clickwright/clickwright/internal/run"
)

// RotateSigningKey has a new key sign from now on, and destroys the private half of the old one.
// What the old one signed still verifies. It takes a person who administers the default project.
func RotateSigningKey(ctx context.Context, a *app.App, p run.Principal) ([]app.SigningKey, error) {
	return a.RotateSigningKey(ctx, p)
}
