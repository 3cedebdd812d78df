package github

import (
	"encoding/json"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// MaxDelivery is the largest body of a webhook, in bytes.
const MaxDelivery = 2 << 20

// A Delivery says what to look at again. Nothing else of it is believed, since an old one can be sent anew.
type Delivery struct {
	// Digest is of the signed body. The headers that name a delivery and its event are not signed.
	Digest                     string
	Installation, RepositoryID int64
	// Pull is the number of the pull request that it is about, if any.
	Pull int
}

// Verify returns a webhook's delivery, if GitHub signed it. Signature is the header X-Hub-Signature-256.
func (a *App) Verify(signature string, body []byte) (Delivery, error) {
	switch {
	case !a.TakesWebhooks():
		return Delivery{}, run.Fail(run.Invalid, "no webhook is taken, as %s is not set and anyone could sign with an empty secret", WebhookSecretVariable)
	case len(body) > MaxDelivery:
		return Delivery{}, run.Fail(run.Invalid, "the delivery is larger than %d MiB", MaxDelivery>>20)
	case !strings.HasPrefix(signature, "sha256=") || gh.ValidateSignature(signature, body, []byte(a.webhookSecret)) != nil:
		return Delivery{}, run.Fail(run.Invalid, "the delivery's signature is missing or wrong: the App's webhook secret must be that in %s", WebhookSecretVariable)
	}
	var payload struct {
		Installation, Repository struct{ ID int64 }
		Pull                     struct{ Number int } `json:"pull_request"`
	}
	if json.Unmarshal(body, &payload) != nil {
		return Delivery{}, run.Fail(run.Invalid, "the delivery is not JSON as GitHub sends it")
	}
	return Delivery{Digest: connector.Digest(body), Installation: payload.Installation.ID, RepositoryID: payload.Repository.ID, Pull: payload.Pull.Number}, nil
}
