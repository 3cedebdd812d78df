// Package githubtest is a local GitHub for tests, with one App that is installed on one repository.
//
// It has the routes that Clickwright uses, with the statuses and the fields of GitHub's published
// API description, and holds each token to its permissions and its repository.
package githubtest

import (
	"crypto"
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/clickwright/clickwright/internal/prove/github"
)

// What there is on the server.
const (
	Installation  = 71
	RepositoryID  = 4200
	Repository    = "acme/shop"
	Administrator = "octo"
	Reader        = "reader"   // can see the repository
	Stranger      = "stranger" // cannot

	clientID, clientSecret, webhookSecret = "Iv23.test", "client-secret-of-tests", "webhook-secret-of-tests"
	bot                                   = "clickwright-test[bot]"
)

type object = map[string]any

// A Server is the App's GitHub. A test changes its fields within [Server.Do].
type Server struct {
	URL string
	// Permissions are the installation's, and Asks the App's.
	Permissions, Asks             github.Permissions
	Suspended, Uninstalled, Taken bool // Taken is for a repository that has left the installation
	Name                          string
	Issues                        map[int]Issue
	Pulls                         []*Pull
	// Fail answers a route, such as "POST /repos/{owner}/{repo}/pulls", with that status once, after doing its work.
	Fail     map[string]int
	Requests int

	mu       sync.Mutex
	codes    map[string]grant
	tokens   map[string]*grant
	trees    map[string]map[string]string
	commits  map[string]commit
	branches map[string]string
	comments int64
}

// A grant is what a code or a token stands for.
type grant struct {
	user, challenge string
	permissions     github.Permissions
	revoked         bool
}

var key = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// Start serves until the test ends, and sets the environment that names the App.
func Start(t testing.TB) *Server {
	private, err := key()
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{
		Permissions: github.Ceiling(), Asks: github.Ceiling(), Name: Repository, Issues: map[int]Issue{}, Fail: map[string]int{},
		codes: map[string]grant{}, tokens: map[string]*grant{}, trees: map[string]map[string]string{}, commits: map[string]commit{}, branches: map[string]string{},
	}
	s.Push("main", "README.md", "# Shop\n")
	mux := http.NewServeMux()
	s.appRoutes(mux)
	s.repositoryRoutes(mux)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	t.Setenv(github.URLVariable, s.URL)
	t.Setenv(github.ClientIDVariable, clientID)
	t.Setenv(github.ClientSecretVariable, clientSecret)
	t.Setenv(github.WebhookSecretVariable, webhookSecret)
	t.Setenv(github.KeyVariable, string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})))
	return s
}

// Do runs change between requests.
func (s *Server) Do(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// Authorize is a user who opens the link and agrees. It returns the address that GitHub leads back to.
func (s *Server) Authorize(link, user string) string {
	_, text, _ := strings.Cut(link, "?")
	query, _ := url.ParseQuery(text)
	code := rand.Text()
	s.Do(func() { s.codes[code] = grant{user: user, challenge: query.Get("code_challenge")} })
	return "https://clickwright.example/api/github/callback?" + url.Values{"code": {code}, "state": {query.Get("state")}}.Encode()
}

// Tokens returns all that were issued, and those of them that have not been revoked.
func (s *Server) Tokens() (all, live []string) {
	s.Do(func() {
		all = slices.Collect(maps.Keys(s.tokens))
		live = slices.DeleteFunc(slices.Clone(all), func(token string) bool { return s.tokens[token].revoked })
	})
	return all, live
}

// Sign returns the header X-Hub-Signature-256 of a delivery.
func Sign(body string) string {
	mac := hmac.New(sha256.New, []byte(webhookSecret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// A call is one request, with its JSON body.
type call struct {
	*http.Request
	w     http.ResponseWriter
	body  object
	grant *grant
}

func (c call) text(field string) string {
	text, _ := c.body[field].(string)
	return text
}

func refusal(status int, message string) (int, any) {
	return status, object{"message": message, "documentation_url": "https://docs.github.com/rest"}
}

func notFound() (int, any) { return refusal(http.StatusNotFound, "Not Found") }

// on adds a route of the API. It needs "app", "user", "basic" or a permission such as "contents write".
func (s *Server) on(mux *http.ServeMux, route, needs string, handle func(call) (int, any)) {
	mux.HandleFunc(strings.Replace(route, " ", " /api/v3", 1), func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.Requests++
		c := call{Request: r, w: w, grant: s.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]}
		_ = json.NewDecoder(r.Body).Decode(&c.body) // most have none
		status, reply := s.admit(c, needs)
		if status == 0 {
			status, reply = handle(c)
		}
		if failure := s.Fail[route]; failure != 0 {
			delete(s.Fail, route)
			status, reply = refusal(failure, "Failure")
		}
		w.Header().Set("Content-Type", "application/json")
		if w.WriteHeader(status); reply != nil {
			_ = json.NewEncoder(w).Encode(reply)
		}
	})
}

func (s *Server) admit(c call, needs string) (int, any) {
	id, secret, _ := c.BasicAuth()
	name, level, ofInstallation := strings.Cut(needs, " ")
	switch {
	case needs == "app" && signedByApp(c.Header.Get("Authorization")), needs == "basic" && id == clientID && secret == clientSecret:
	case c.grant == nil || c.grant.revoked || needs == "app" || needs == "basic" || ofInstallation != (c.grant.user == ""):
		return refusal(http.StatusUnauthorized, "Bad credentials")
	case ofInstallation && c.grant.permissions[name] != level && c.grant.permissions[name] != "write":
		return refusal(http.StatusForbidden, "Resource not accessible by integration")
	}
	if c.PathValue("repo") != "" && !strings.EqualFold(c.PathValue("owner")+"/"+c.PathValue("repo"), s.Name) ||
		c.PathValue("installation_id") != "" && (c.PathValue("installation_id") != fmt.Sprint(Installation) || s.Uninstalled) {
		return notFound()
	}
	return 0, nil
}

func signedByApp(header string) bool {
	parts := strings.Split(strings.TrimPrefix(header, "Bearer "), ".")
	if len(parts) != 3 {
		return false
	}
	var claims struct {
		Iss      string
		Iat, Exp int64
	}
	data, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	private, _ := key()
	digest, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), time.Now().Unix()
	return json.Unmarshal(data, &claims) == nil && claims.Iss == clientID && claims.Iat <= now && now < claims.Exp && claims.Exp <= now+600 &&
		rsa.VerifyPKCS1v15(&private.PublicKey, crypto.SHA256, digest[:], signature) == nil
}

func (s *Server) issue(prefix string, g grant) string {
	token := prefix + rand.Text()
	s.tokens[token] = &g
	return token
}

func (s *Server) repository() object {
	owner, name, _ := strings.Cut(s.Name, "/")
	return object{"id": RepositoryID, "name": name, "full_name": s.Name, "owner": object{"login": owner}, "default_branch": "main"}
}

// page returns the part of a list that was asked for, and links to the next.
func page[T any](c call, all []T) []T {
	query, size, number := c.URL.Query(), 30, 1
	_, _ = fmt.Sscan(query.Get("per_page"), &size) // each has a default
	_, _ = fmt.Sscan(query.Get("page"), &number)
	if number*size < len(all) {
		query.Set("page", fmt.Sprint(number+1))
		c.w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.Path, query.Encode()))
	}
	return append([]T{}, all[min(len(all), (number-1)*size):min(len(all), number*size)]...)
}

func (s *Server) appRoutes(mux *http.ServeMux) {
	mux.HandleFunc("POST /login/oauth/access_token", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		g, known := s.codes[r.FormValue("code")]
		delete(s.codes, r.FormValue("code"))
		// It answers 200 either way, and with a form unless JSON is asked for.
		reply := url.Values{"error": {"bad_verification_code"}}
		if r.FormValue("client_id") != clientID || r.FormValue("client_secret") != clientSecret {
			reply.Set("error", "incorrect_client_credentials")
		} else if known && g.challenge == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			reply = url.Values{"access_token": {s.issue("ghu_", g)}, "token_type": {"bearer"}}
		}
		w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
		_, _ = w.Write([]byte(reply.Encode()))
	})
	s.on(mux, "GET /app", "app", func(call) (int, any) {
		return http.StatusOK, object{"html_url": s.URL + "/apps/clickwright-test", "permissions": s.Asks}
	})
	installation := func(c call) (int, any) {
		found := object{"id": Installation, "app_slug": strings.TrimSuffix(bot, "[bot]"), "permissions": s.Permissions, "suspended_at": nil}
		if s.Suspended {
			found["suspended_at"] = time.Now()
		}
		if s.Uninstalled || s.Taken && c.PathValue("repo") != "" {
			return notFound()
		}
		return http.StatusOK, found
	}
	s.on(mux, "GET /app/installations/{installation_id}", "app", installation)
	s.on(mux, "GET /repos/{owner}/{repo}/installation", "app", installation)
	s.on(mux, "POST /app/installations/{installation_id}/access_tokens", "app", func(c call) (int, any) {
		granted := github.Permissions{}
		asked, _ := c.body["permissions"].(object)
		for name, level := range asked {
			if granted[name] = fmt.Sprint(level); s.Permissions[name] != level && s.Permissions[name] != "write" {
				return refusal(http.StatusUnprocessableEntity, "The installation does not have these permissions.")
			}
		}
		if s.Taken || fmt.Sprint(c.body["repository_ids"]) != fmt.Sprint([]int{RepositoryID}) {
			return refusal(http.StatusUnprocessableEntity, "The installation does not have these repositories.")
		}
		return http.StatusCreated, object{"token": s.issue("ghs_", grant{permissions: granted}), "expires_at": time.Now().Add(time.Hour), "permissions": granted}
	})
	s.on(mux, "DELETE /installation/token", "metadata read", func(c call) (int, any) {
		c.grant.revoked = true
		return http.StatusNoContent, nil
	})
	s.on(mux, "DELETE /applications/{client_id}/token", "basic", func(c call) (int, any) {
		s.tokens[c.text("access_token")].revoked = true
		return http.StatusNoContent, nil
	})
	s.on(mux, "GET /installation/repositories", "metadata read", func(call) (int, any) {
		return http.StatusOK, object{"total_count": 1, "repositories": []object{s.repository()}}
	})
	s.on(mux, "GET /user", "user", func(c call) (int, any) { return http.StatusOK, object{"login": c.grant.user} })
	s.on(mux, "GET /user/installations/{installation_id}/repositories", "user", func(c call) (int, any) {
		if c.grant.user == Stranger {
			return notFound()
		}
		// Whoever is let in administers many others of the installation.
		var all []object
		for i := range 120 {
			all = append(all, object{"id": i + 1, "full_name": fmt.Sprint("acme/other-", i), "permissions": object{"admin": true, "push": true, "pull": true}})
		}
		own := s.repository()
		own["permissions"] = object{"admin": c.grant.user == Administrator, "push": true, "pull": true}
		return http.StatusOK, object{"total_count": len(all) + 1, "repositories": page(c, append(all, own))}
	})
}
