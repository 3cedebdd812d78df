package rules

import (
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
func (r *reader) findSecrets(code string) {
	for i, line := range strings.Split(code, "\n") {
		if r.holdsCredential(line) {
			r.report(Credential, i+1, "a credential is written in the test: "+useSecret)
		}
	}
}

// findInText looks at a string once its pieces and escapes are put together.
func (r *reader) findInText(s string) {
	if r.spend(len(s) / 10); r.holdsCredential(s) {
		r.report(Credential, r.line, "a credential is written in the test: "+useSecret)
	}
}

// written reports whether v may be a constant that is meant to open something.
func written(v *value) bool {
	return slices.ContainsFunc(v.choices(), func(v *value) bool { return v.form == vText && !meantToFail().MatchString(strings.TrimSpace(v.name)) })
}

func (r *reader) judgeCredentials(n *node, f *value, args []*value) {
	if strings.HasPrefix(f.path, "console.") && r.join("", args, "").traits&secret != 0 {
		r.report(Credential, n.line, "a secret is printed")
	}
	if f.form != vMember || !among("fill type pressSequentially insertText", f.name) {
		return
	}
	field, typed := f.of, arg(args, 0)
	if !field.locator && arg(args, 1).form != vObject && len(args) > 1 {
		field, typed = args[0], args[1]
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
	} else if !known && secretField().MatchString(r.sum(field).text) && written(typed) {
		r.report(Credential, n.line, `a constant is typed as a password: `+useSecret+`, or put "wrong" in one that should fail`)
	}
}

// findCredentialsIn looks through the headers and the data of a request or a context.
func (r *reader) findCredentialsIn(n *node, v *value, depth int) {
	for _, name := range slices.Sorted(maps.Keys(v.fields)) {
		if r.spend(1); secretKey().MatchString(name) && written(v.fields[name]) {
			r.report(Credential, n.line, "%s is a constant: "+useSecret, short(name))
		} else if depth < 3 {
			r.findCredentialsIn(n, v.fields[name], depth+1)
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
