package rules

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	// tokenForm knows the tokens that say what they are, and an address with a password in it.
	tokenForm = lazily(`\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|[sr]k_live_\w{16,}|sk-[\w-]{32,}|xox[abprs]-[\w-]{20,}|` +
		`AKIA[A-Z0-9]{16}|AIza[\w-]{35}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})|-----BEGIN [A-Z ]*PRIVATE KEY-----|[a-z]://[^\s/:@'"$]+:[^\s/@'"$]+@\w`)
	secretField = lazily(`(?i)passw(or)?d|passphrase|passcode|passwort|contraseña|mot de passe|secret\b|api.?key|(access|auth|api).?token|\b(pwd|pass|t?otp|pin)\b`)
	secretKey   = lazily(`(?i)^(authorization|pwd|token|.*passw(or)?d|.*secret|.*api.?key|.*(access|auth|api).?token)$`)
	// aboutSecret is a field that sets something of a secret's, and holds none.
	aboutSecret = lazily(`(?i)(token|key|secret|password)s?.?(name|label|lifetime|length|expir|duration|description|hint|url|search)`)
	sessionKey  = lazily(`(?i)sess|^(sid|jwt|auth)$`)
	// keyForm is a text that no person made up.
	keyForm = lazily(`^[\w+/=.%-]{20,}$`)
	// meantToFail is how a password says that it opens nothing.
	meantToFail = lazily(`(?i)wrong|invalid|incorrect|bad|fake|dummy|bogus|mismatch|different|short|weak|expired|nope|not.?(a|the|my|valid|real)|^.{0,3}$`)
)

const useSecret = "read it from process.env.CLICKWRIGHT_SECRET_NAME"

// distinct reports whether a secret is unlike any word that a page or a selector might have.
func distinct(secret string) bool {
	return len(secret) >= 16 || len(secret) >= 8 && strings.ContainsFunc(secret, func(c rune) bool { return !unicode.IsLetter(c) })
}

func (r *reader) holdsCredential(s string) bool {
	return len(s) > 12 && tokenForm().MatchString(s) || slices.ContainsFunc(r.Secrets, func(secret string) bool { return distinct(secret) && strings.Contains(s, secret) })
}

// findSecrets reads the text, since a comment gives a secret away as well as a string does.
func (r *reader) findSecrets(code string, base int) {
	for i, line := range strings.Split(code, "\n") {
		if r.holdsCredential(line) {
			r.report(Credential, base+i+1, "a credential is written in the test: "+useSecret)
		}
	}
}

// findInText looks at a string once its pieces and escapes are put together.
func (r *reader) findInText(s string) {
	if r.spend(len(s) / 10); r.holdsCredential(s) {
		r.report(Credential, r.line, "a credential is written in the test: "+useSecret)
	}
}

// written returns the line of a constant that v may be and that is meant to open something, or 0.
func (r *reader) written(v *value) int {
	for _, v := range v.choices() {
		if v.form == vText && !meantToFail().MatchString(strings.TrimSpace(v.name)) {
			return cmp.Or(v.line, r.line)
		}
	}
	return 0
}

func (r *reader) judgeCredentials(n *node, f *value, args []*value) {
	if strings.HasPrefix(f.path, "console.") && r.join("", args, "").traits&secret != 0 {
		r.report(Credential, n.line, "a secret is printed")
	}
	switch f.name {
	case "setItem":
		r.judgeKey(arg(args, 0).name, arg(args, 1))
	case "addCookies":
		for _, cookie := range arg(args, 0).items {
			r.judgeKey(cookie.field("name").name, cookie.field("value"))
		}
	}
	if f.form != vMember || !among("fill type pressSequentially insertText", f.name) {
		return
	}
	field, typed := f.of, arg(args, 0)
	if !field.locator && arg(args, 1).form != vObject && len(args) > 1 {
		field, typed = args[0], args[1]
	}
	if steps := r.test.steps; field.name == "keyboard" && len(steps) > 0 && among("click focus clear", steps[len(steps)-1].name) {
		field = steps[len(steps)-1].on
	}
	for field.locator && among("first last nth", field.name) {
		field = field.of
	}
	if field.locator {
		field = list(field.items...)
	}
	known := slices.ContainsFunc(typed.choices(), func(v *value) bool { return v.form == vText && v.name != "" && slices.Contains(r.Secrets, v.name) })
	if known && !distinct(typed.name) {
		r.report(Credential, n.line, "one of the account's secrets is typed as a constant: "+useSecret)
	} else if name := r.sum(field).text; !known && secretField().MatchString(name) && !aboutSecret().MatchString(name) && r.written(typed) > 0 {
		r.report(Credential, r.written(typed), `a constant is typed as a password: `+useSecret+`, or put "wrong" in one that should fail`)
	}
}

// judgeKey refuses a constant that looks like a key and is kept under the name of one.
func (r *reader) judgeKey(name string, v *value) {
	if v.form != vText || len(v.name) < 20 {
		return
	}
	r.spend(10 + len(name+v.name)/10)
	digits := len(v.name) - len(strings.Map(func(c rune) rune { return map[bool]rune{true: -1, false: c}[unicode.IsDigit(c)] }, v.name))
	if digits >= 4 && keyForm().MatchString(v.name) && (secretKey().MatchString(name) || sessionKey().MatchString(name)) && r.written(v) > 0 {
		r.report(Credential, r.written(v), "%s is a constant: "+useSecret, short(name))
	}
}

// judgeQuery looks for keys in an address.
func (r *reader) judgeQuery(address string) {
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, v, ok := strings.Cut(pair, "="); ok {
			r.judgeKey(name, text(v))
		}
	}
}

// findCredentialsIn looks through the headers and the data of a request or a context.
func (r *reader) findCredentialsIn(v *value, depth int) {
	for _, name := range slices.Sorted(maps.Keys(v.fields)) {
		if r.spend(1); secretKey().MatchString(name) && r.written(v.fields[name]) > 0 {
			r.report(Credential, r.written(v.fields[name]), "%s is a constant: "+useSecret, short(name))
		} else if depth < 3 {
			r.findCredentialsIn(v.fields[name], depth+1)
		}
	}
}

// hidden takes the credentials out of messages, which may quote the file.
func hidden(findings []Finding, secrets []string) []Finding {
	for i, f := range findings {
		for _, secret := range secrets {
			if distinct(secret) {
				f.Message = strings.ReplaceAll(f.Message, secret, "…")
			}
		}
		findings[i].Message = tokenForm().ReplaceAllString(f.Message, "…")
	}
	return findings
}
