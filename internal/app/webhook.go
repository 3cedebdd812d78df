package app

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/clickwright/clickwright/internal/jobs"
	"github.com/clickwright/clickwright/internal/run"
	"github.com/clickwright/clickwright/internal/store"
)

const (
	webhookURLVariable    = "CLICKWRIGHT_WEBHOOK_URL"
	webhookSecretVariable = "CLICKWRIGHT_WEBHOOK_SECRET"
	minWebhookKey         = 24 // bytes, as Standard Webhooks asks
	webhookTimeout        = 15 * time.Second
)

// Work checks the policy file and the webhook's settings, and runs background work until
// stop is called: held calls expire, and their webhooks are sent. Links begin with base.
func (a *App) Work(ctx context.Context, base string) (stop func() error, err error) {
	if _, err := a.gateway.file.Load(); err != nil {
		return nil, run.Fail(run.Invalid, "%v", err)
	}
	hook, err := newWebhook(os.Getenv(webhookURLVariable), os.Getenv(webhookSecretVariable))
	if err != nil {
		return nil, run.Fail(run.Invalid, "%v", err)
	}
	queue, err := jobs.Start(ctx, a.store, jobs.Tasks{
		Sweep: func(ctx context.Context, q *jobs.Queue) error {
			if err := a.expire(ctx); err != nil || hook == nil {
				return err
			}
			return a.queueWebhooks(ctx, q)
		},
		Announce: func(ctx context.Context, scope run.Scope, id string) error {
			err := a.announce(ctx, hook, strings.TrimRight(base, "/"), scope, id)
			if err != nil && ctx.Err() == nil {
				a.log.Warn("a webhook was not delivered, and will be tried again", "approval", id, "error", err)
			}
			return err
		},
	}, a.log)
	if err != nil {
		return nil, err
	}
	a.gateway.workers.Store(&workers{queue: queue, webhook: hook})
	return func() error {
		a.gateway.workers.Store(nil)
		return queue.Stop()
	}, nil
}

// queueWebhooks catches up on what was held by a process with no workers, or just before a crash.
func (a *App) queueWebhooks(ctx context.Context, q *jobs.Queue) error {
	for {
		unannounced, err := a.store.Unannounced(ctx)
		if err != nil || len(unannounced) == 0 {
			return err
		}
		for _, held := range unannounced {
			if err := a.queueWebhook(ctx, q, held); err != nil {
				return err
			}
		}
	}
}

func (a *App) queueWebhook(ctx context.Context, q *jobs.Queue, held *store.Approval) error {
	if err := q.Announce(ctx, held.Scope, held.ID); err != nil {
		return err
	}
	return a.store.Announced(ctx, held.Scope, held.ID)
}

// announce sends no inputs, since a webhook often ends in a chat channel.
func (a *App) announce(ctx context.Context, hook *webhook, base string, scope run.Scope, id string) error {
	held, err := a.store.Approval(ctx, scope, id)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil
	case err != nil:
		return err
	case held.State != store.Pending:
		return nil
	case hook == nil:
		return errors.New(webhookURLVariable + " is not set on this server")
	}
	body, err := json.Marshal(map[string]any{"type": "approval.held", "timestamp": held.Created, "data": map[string]any{
		"approval_id": held.ID, "run_id": held.RunID, "connector": held.Connector, "version": held.Version,
		"caller": held.Caller, "reason": held.Reason, "expires": held.Expires, "url": base + "/api/approvals/" + held.ID,
	}})
	if err != nil {
		return err
	}
	return hook.send(ctx, held.ID, body)
}

// A webhook is an endpoint that takes messages signed as https://www.standardwebhooks.com describes.
type webhook struct {
	url    string
	key    []byte
	client *http.Client
}

// newWebhook returns nil where there is no address. Its errors quote neither setting, as an address may be a secret too.
func newWebhook(address, secret string) (*webhook, error) {
	if address = strings.TrimSpace(address); address == "" {
		return nil, nil
	}
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New(webhookURLVariable + " must be a full URL, such as https://example.com/hooks/clickwright")
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) < minWebhookKey {
		return nil, fmt.Errorf("%s needs %s, which is %d or more random bytes in base64: make one with `echo whsec_$(openssl rand -base64 32)`",
			webhookURLVariable, webhookSecretVariable, minWebhookKey)
	}
	return &webhook{url: address, key: key, client: &http.Client{
		Timeout: webhookTimeout,
		// Following one would turn the message into a GET, and count that as delivered.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func (w *webhook) sign(id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, w.key)
	_, _ = fmt.Fprintf(mac, "%s.%s.%s", id, timestamp, body) // a hash takes every write
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (w *webhook) send(ctx context.Context, id string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return withoutAddress(err)
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", timestamp)
	request.Header.Set("Webhook-Signature", w.sign(id, timestamp, body))
	response, err := w.client.Do(request)
	if err != nil {
		return withoutAddress(err)
	}
	_ = response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("the endpoint answered %d", response.StatusCode)
	}
	return nil
}

// withoutAddress keeps the URL out of the log and of the job's stored errors.
func withoutAddress(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
