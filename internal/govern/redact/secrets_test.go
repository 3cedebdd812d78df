package redact

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/quick"
)

func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

func inBase(prefix string, alphabet *base64.Encoding) func(string) string {
	return func(text string) string { return alphabet.EncodeToString([]byte(prefix + text + "!")) }
}

var encoders = map[string]func(string) string{
	"raw": func(s string) string { return s }, "form": url.QueryEscape, "path": url.PathEscape, "html": html.EscapeString, "json": inJSON,
	"upper case":      strings.ToUpper,
	"twice":           func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
	"nested":          func(s string) string { return html.EscapeString(inJSON(url.PathEscape(s))) },
	"ascii":           func(s string) string { return strings.Trim(strconv.QuoteToASCII(s), `"`) },
	"hex":             func(s string) string { return strings.ToUpper(hex.EncodeToString([]byte(s))) },
	"sha256":          func(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) },
	"base64":          inBase("", base64.StdEncoding),
	"base64 + 1":      inBase("a", base64.StdEncoding),
	"base64 + 2":      inBase("ab", base64.RawURLEncoding),
	"base64 in a URL": func(s string) string { return url.QueryEscape(inBase("ann:", base64.StdEncoding)(s)) },
}

func TestSecretsGoInEveryEncoding(t *testing.T) {
	alphabet := []rune(`abcXYZ019 +%&;<>"'\/=?#éЖ`)
	property := func(picks [12]uint8) bool {
		password := "p4"
		for _, pick := range picks {
			password += string(alphabet[int(pick)%len(alphabet)])
		}
		password += "z"
		r := New(map[string]string{"username": "ann", "password": password})
		for name, encode := range encoders {
			// What is left of base64 holds no whole byte of the secret.
			got := r.Secrets("(" + encode(password) + ")")
			if got != "([secret])" && (!strings.HasPrefix(name, "base64") || !strings.Contains(got, Secret) || len(got) > len("([secret])")+9) {
				t.Errorf("%s of %q: got %q", name, password, got)
			}
		}
		return !t.Failed()
	}
	if err := quick.Check(property, seeded()); err != nil {
		t.Error(err)
	}
}

func TestPlainSecrets(t *testing.T) {
	r := New(map[string]string{"username": "admin", "password": "tiger"}).With(map[string]string{"code": "123456"})
	for text, want := range map[string]string{
		"Signed in as admin.":                         "Signed in as [secret].",
		"/in?user=admin&pw=TIGER&code=123456":         "/in?user=[secret]&pw=[secret]&code=[secret]",
		"Basic YWRtaW46dGlnZXI= and dGlnZXI=":         "Basic [secret] and [secret]=",
		"http://admin.example/admin/ click-admin-add": "",
		"Admin, administrator, tigers, 91234567":      "",
	} {
		if want == "" {
			want = text
		}
		if got := r.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
	for name, tc := range map[string]struct {
		r    Redactor
		want string
	}{
		"credentials": {r.Credentials(), "admin [secret]"},
		"distinct":    {r.Distinct(), "admin tiger"},
		"besides":     {r.Besides("https://zoo.example/tiger/"), "[secret] tiger"},
		"zero":        {Redactor{}, "admin tiger"},
	} {
		if got := tc.r.Secrets("admin tiger"); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestWhatAQuotationCutsShort(t *testing.T) {
	got := New(account).Text(`saw "Kx9 corr…" and "bob@exam…" and "Kx…"`)
	if want := `saw "[secret]…" and "[email]" and "Kx…"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatIsCutShortWithoutASign(t *testing.T) {
	r := New(map[string]string{"password": "Northwind-7-gulls"})
	got := r.Text(`"Northwind" of Northwind-7 has "Northwind-7", Northwind-7-gu and Northwind-7`)
	if want := `"Northwind" of Northwind-7 has "[secret]", [secret] and [secret]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestResembles(t *testing.T) {
	r := New(map[string]string{"password": "Kx9-correct-horse"})
	for value, want := range map[string]bool{"Kx9-corr": true, "KX9 CORRECT": true, "x": false, "Cobalt Labs": false} {
		if got := r.Resembles(value); got != want {
			t.Errorf("Resembles(%q) = %v", value, got)
		}
	}
}

var account = map[string]string{"username": "ann.lee", "password": "Kx9 correct&horse", "totp": "JBSWY3DPEHPK3PXP"}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		New(account)
	}
}

func BenchmarkEvent(b *testing.B) {
	r := New(account)
	for b.Loop() {
		r.Text("sending POST http://127.0.0.1:41234/admin/shop/order/add/")
	}
}
