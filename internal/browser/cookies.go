package browser

import "context"

// A Cookie is in the form of Playwright's storage state. A Domain with a leading dot covers its subdomains.
type Cookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain"`
	Path     string  `json:"path"`
	Expires  float64 `json:"expires"` // seconds since 1970, or -1 for the session
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
}

// Cookies returns all of the tab's cookies.
func (t *Tab) Cookies(ctx context.Context) ([]Cookie, error) {
	var result struct{ Cookies []Cookie }
	err := t.browser.conn.call(ctx, "", "Storage.getCookies", params{"browserContextId": t.id}, &result)
	return result.Cookies, err
}

// SetCookies replaces all of the tab's cookies.
func (t *Tab) SetCookies(ctx context.Context, cookies []Cookie) error {
	if err := t.browser.conn.call(ctx, "", "Storage.clearCookies", params{"browserContextId": t.id}, nil); err != nil || len(cookies) == 0 {
		return err
	}
	return t.browser.conn.call(ctx, "", "Storage.setCookies", params{"browserContextId": t.id, "cookies": cookies}, nil)
}

// ClearStorage forgets the cookies, and what pages of that origin have stored.
func (t *Tab) ClearStorage(ctx context.Context, origin string) error {
	if err := t.SetCookies(ctx, nil); err != nil {
		return err
	}
	return t.command(ctx, "Storage.clearDataForOrigin", params{"origin": origin, "storageTypes": "local_storage,indexeddb"}, nil)
}
