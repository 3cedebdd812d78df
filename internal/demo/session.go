package demo

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"strings"
	"sync"
	"time"
)

const (
	cookieName = "harborline_session"
	sessionAge = 12 * time.Hour

	// The prefix tells a sign-in that has expired from a visitor who never had one.
	signedInPrefix = "s-"
	visitorPrefix  = "v-"
)

type session struct {
	tenant  Tenant
	expires time.Time
}

// sessions knows who is signed in. A CSRF token is derived from the cookie, so
// a visitor who never signs in costs no memory.
type sessions struct {
	key []byte

	mu       sync.Mutex
	byCookie map[string]session
}

func newSessions() *sessions {
	return &sessions{key: []byte(rand.Text()), byCookie: map[string]session{}}
}

// start signs a tenant in and returns the new cookie.
func (s *sessions) start(t Tenant) string {
	cookie, now := signedInPrefix+rand.Text(), time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.byCookie, func(_ string, old session) bool { return now.After(old.expires) })
	s.byCookie[cookie] = session{tenant: t, expires: now.Add(sessionAge)}
	return cookie
}

// tenant returns nil unless the cookie is that of a live sign-in.
func (s *sessions) tenant(cookie string) *Tenant {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok := s.byCookie[cookie]
	if !ok || time.Now().After(found.expires) {
		return nil
	}
	return &found.tenant
}

func (s *sessions) end(cookie string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byCookie, cookie)
}

func (s *sessions) endAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.byCookie)
}

func (s *sessions) token(cookie string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(cookie))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func (s *sessions) validToken(cookie, token string) bool {
	return cookie != "" && hmac.Equal([]byte(token), []byte(s.token(cookie)))
}

func wasSignedIn(cookie string) bool { return strings.HasPrefix(cookie, signedInPrefix) }
