// Package github is Clickwright as a GitHub App: it opens a pull request with
// approved code, keeps one note on it, and reads tickets.
//
// [App.Connect] proves that a person administers a repository, and [App.Use]
// works in it. Each use checks the installation against the ceiling, and takes a token
// for that repository alone, which it revokes at the end. No token leaves the package.
package github

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

// The settings in the environment.
const (
	ClientIDVariable      = "CLICKWRIGHT_GITHUB_CLIENT_ID"
	ClientSecretVariable  = "CLICKWRIGHT_GITHUB_CLIENT_SECRET"
	KeyVariable           = "CLICKWRIGHT_GITHUB_KEY"
	WebhookSecretVariable = "CLICKWRIGHT_GITHUB_WEBHOOK_SECRET"
	URLVariable           = "CLICKWRIGHT_GITHUB_URL"
)

const timeout = 20 * time.Second

// An App is the operator's registration with GitHub.
type App struct {
	clientID, clientSecret, webhookSecret string
	key                                   *rsa.PrivateKey
	// web and api are the bases of GitHub's pages and of its API.
	web, api string
	http     *http.Client
}

// Configured reports whether the environment names an App.
func Configured() bool { return setting(ClientIDVariable) != "" }

func setting(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// FromEnvironment returns the App, or a failure that names the setting at fault.
func FromEnvironment(transport http.RoundTripper) (*App, error) {
	for _, name := range []string{ClientIDVariable, ClientSecretVariable, KeyVariable} {
		if setting(name) == "" {
			return nil, run.Fail(run.Invalid, "no GitHub App is set up: %s is not set where Clickwright runs", name)
		}
	}
	a := &App{clientID: setting(ClientIDVariable), clientSecret: setting(ClientSecretVariable), webhookSecret: setting(WebhookSecretVariable)}
	var err error
	if a.key, err = readKey(setting(KeyVariable)); err != nil {
		return nil, run.Fail(run.Invalid, "%s %v", KeyVariable, err)
	}
	address, err := connector.ParseURL(cmp.Or(setting(URLVariable), "https://github.com"))
	if err != nil {
		return nil, run.Fail(run.Invalid, "%s %v", URLVariable, err)
	} else if address.Scheme != "https" && !net.ParseIP(address.Hostname()).IsLoopback() {
		return nil, run.Fail(run.Invalid, "%s must start with https://, as tokens are sent there", URLVariable)
	}
	a.web = address.Scheme + "://" + address.Host
	if a.api = a.web + "/api/v3/"; address.Host == "github.com" || strings.HasSuffix(address.Host, ".ghe.com") {
		a.api = "https://api." + address.Host + "/"
	}
	// A redirect leads to another repository than the one that was connected.
	a.http = &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return a, nil
}

// readKey reads a PEM file, or the same as text. An error never repeats the setting, which may be the key.
func readKey(given string) (*rsa.PrivateKey, error) {
	data := []byte(strings.ReplaceAll(given, `\n`, "\n"))
	if !strings.Contains(given, "-----BEGIN") {
		var err error
		if data, err = os.ReadFile(given); err != nil {
			return nil, errors.New("is neither a private key nor the name of a file that can be read")
		}
	}
	if block, _ := pem.Decode(data); block != nil {
		if key, err := x509.ParsePKCS1PrivateKey(block.Bytes); err == nil {
			return key, nil
		}
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if key, ok := parsed.(*rsa.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("is not an RSA key in PEM: use the file that GitHub gave for the App")
}

// TakesWebhooks reports whether there is a secret to check deliveries with.
func (a *App) TakesWebhooks() bool { return a.webhookSecret != "" }

func (a *App) client(token string) (*gh.Client, error) {
	own := *a.http
	return gh.NewClient(gh.WithHTTPClient(&own), gh.WithURLs(&a.api, &a.api), gh.WithAuthToken(token), gh.WithUserAgent("Clickwright"))
}

// asApp returns a client with a JSON Web Token, which GitHub takes for at most ten minutes.
func (a *App) asApp() (*gh.Client, error) {
	encode, now := base64.RawURLEncoding.EncodeToString, time.Now()
	// It is dated back, as GitHub's clock may be behind.
	claims, _ := json.Marshal(map[string]any{"iss": a.clientID, "iat": now.Add(-time.Minute).Unix(), "exp": now.Add(5 * time.Minute).Unix()}) // of plain data
	signed := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(rand.Reader, a.key, crypto.SHA256, digest[:])
	if err != nil {
		return nil, fmt.Errorf("signing with %s: %w", KeyVariable, err)
	}
	return a.client(signed + "." + encode(signature))
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*gh.ErrorResponse](err); ok && refusal.Response != nil {
		return refusal.Response.StatusCode
	}
	return 0
}

// failed says what GitHub would not do. It gives GitHub's own words only for a refusal of what was asked, and never for one of a token.
func failed(what string, err error) error {
	if _, ours := errors.AsType[*run.Failure](err); err == nil || ours {
		return err
	}
	busy := run.Fail(run.Busy, "GitHub's rate limit is used up, so Clickwright could not %s", what)
	if limit, ok := errors.AsType[*gh.RateLimitError](err); ok {
		busy.RetryAfter = max(time.Until(limit.Rate.Reset.Time), time.Second)
		return busy
	} else if limit, ok := errors.AsType[*gh.AbuseRateLimitError](err); ok {
		busy.RetryAfter = cmp.Or(limit.GetRetryAfter(), time.Minute)
		return busy
	}
	refusal, _ := errors.AsType[*gh.ErrorResponse](err)
	switch status := statusOf(err); {
	case status == http.StatusUnauthorized:
		return refused("GitHub did not accept the App's credentials, so Clickwright could not %s: check %s, %s and this machine's clock", what, ClientIDVariable, KeyVariable)
	case status >= 400 && status < 500:
		words := refusal.Message
		if len(refusal.Errors) > 0 && refusal.Errors[0].Message != "" {
			words = refusal.Errors[0].Message
		}
		return refused("GitHub would not %s: %d %s", what, status, connector.Quote(words))
	case status != 0:
		return run.Fail(run.Unavailable, "GitHub answered %d when asked to %s", status, what)
	}
	if _, moved := errors.AsType[*gh.RedirectionError](err); moved {
		return refused("GitHub would not %s: it has moved", what)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return run.Fail(run.Unavailable, "GitHub could not be asked to %s: %v", what, err)
}

func refused(format string, args ...any) error {
	failure := run.Fail(run.Refused, format, args...)
	failure.Complete = true
	return failure
}
