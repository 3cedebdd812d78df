package demo

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"strings"
)

// A visit is one request, with who sent it and the design that answers it.
type visit struct {
	w        http.ResponseWriter
	r        *http.Request
	sessions *sessions
	design   *design // read once, so that a switch cannot mix two designs in a page
	cookie   string
	tenant   *Tenant // nil unless signed in
}

// A page is what every template receives.
type page struct {
	Title   string
	Section string // the first part of the path, for the navigation
	Here    string // where the design switch returns to
	Token   string
	Tenant  *Tenant
	Data    any
}

func (p *Portal) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	v := &visit{w: w, r: r, sessions: p.sessions, design: classic}
	if p.drift.Load() {
		v.design = redesign
	}
	if c, err := r.Cookie(cookieName); err == nil {
		v.cookie, v.tenant = c.Value, p.sessions.tenant(c.Value)
	}
	return v
}

func (v *visit) setCookie(value string) {
	v.cookie = value
	http.SetCookie(v.w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/",
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.r.TLS != nil,
	})
}

func (v *visit) becomeVisitor() { v.setCookie(visitorPrefix + rand.Text()) }

func (v *visit) render(status int, name, title string, data any) {
	// A form posted from another site arrives without the cookie. A new one in
	// that answer would sign the user out.
	if v.cookie == "" && v.r.Method != http.MethodPost {
		v.becomeVisitor()
	}
	section, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	here := v.r.URL.RequestURI()
	if section == "design" || section == "signout" {
		here = "/" // these two take only a POST
	}
	var body bytes.Buffer
	err := v.design.templates().ExecuteTemplate(&body, name+".html", page{
		Title: title, Section: section, Here: here, Token: v.sessions.token(v.cookie), Tenant: v.tenant, Data: data,
	})
	if err != nil {
		http.Error(v.w, err.Error(), http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	// With no-store, the back button could not return to a page of the wizard.
	v.w.Header().Set("Cache-Control", "private, no-cache")
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // it fails only when the client has gone
}

func (v *visit) redirect(path string) { http.Redirect(v.w, v.r, path, http.StatusSeeOther) }

func (v *visit) fail(status int, title, advice string) { v.render(status, "error", title, advice) }

func (v *visit) notFound() {
	v.fail(http.StatusNotFound, "Page not found", "There is no such page or record in this account.")
}
