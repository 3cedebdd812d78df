package report

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/clickwright/clickwright/internal/govern/redact"
)

// The lengths of texts, in bytes. A text is scrubbed before it is cut to its length, or a secret's end would be missed.
const (
	maxExcerpt = 2000
	maxMessage = 500
	maxTitle   = 300
	maxName    = 200
)

func cut(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

func excerpt(text string) string { return cut(text, maxExcerpt) }

// A scrubbing replaces what its pattern finds, and keeps the pattern's first group.
type scrubbing struct {
	pattern *regexp.Regexp
	mark    string
}

var (
	// credentials are known by their own form, so they are looked for in titles too.
	credentials = sync.OnceValue(func() []scrubbing {
		return []scrubbing{
			{regexp.MustCompile(`()\b(?:cw_[a-z2-7]{8,}|eyJ[\w-]{8,}\.[\w.-]+|(?:gh[pousr]_|github_pat_|glpat-|npm_|xox[a-z]-|sk-|[sr]k_(?:live|test)_|AIza)[\w-]{20,}|A[KS]IA[A-Z0-9]{16})`), redact.Secret},
			{regexp.MustCompile(`(://)[^/\s@]+@`), redact.Secret + "@"},
		}
	})
	// labelled are known by what stands before them in a message.
	labelled = sync.OnceValue(func() []scrubbing {
		const value = `(?:"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|[^\s,;&]+)`
		return []scrubbing{
			{regexp.MustCompile(`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY.*`), redact.Secret},
			{regexp.MustCompile(`(?i)((?:authorization|cookie)["']?[ \t]*[:=][ \t]*).+`), redact.Secret},
			{regexp.MustCompile(`(\b(?:Bearer|Basic) )[\w.~+/=-]{12,}`), redact.Secret},
			{regexp.MustCompile(`(?i)((?:passw(?:or)?d|passphrase|pwd|secret|token|(?:api|access|private|secret)[ _-]?key|session[_-]?id)["']?[ \t]*[:=][ \t]*)` + value), redact.Secret},
			// Playwright's call log repeats what was typed.
			{regexp.MustCompile(`(\b(?:fill|type|pressSequentially)\()["'].*`), redact.Secret + ")"},
			{regexp.MustCompile(`(https?://[^\s"'?#]*[?#])[^\s"']+`), "…"},
			{regexp.MustCompile(`(^|[\s"'(]|file://)(?:/home|/Users|[A-Za-z]:\\Users)[/\\][^/\\\s]+`), "~"},
			{regexp.MustCompile(`(?m)()\n[ \t]+at .*(?:\)|:\d+)$`), ""},
		}
	})
)

// passwordValue finds the values that a failed check of a password's field shows.
var passwordValue = sync.OnceValues(func() (concerns, shown *regexp.Regexp) {
	return regexp.MustCompile(`(?is)toHaveValue.*passw|<input[^>\n]*passw`),
		regexp.MustCompile(`(?m)((?:^(?:Expected|Received)[a-z ]*:|unexpected value) +|\bvalue=).*`)
})

func scrubWith(scrubbings []scrubbing, text string) string {
	for _, s := range scrubbings {
		text = s.pattern.ReplaceAllString(text, "${1}"+s.mark)
	}
	return text
}

// plain drops colours, and whatever else would steer a terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || unicode.Is(unicode.Bidi_Control, r):
			return -1
		case r != '\n' && unicode.IsControl(r):
			return ' '
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(excerpt(text), "\uFFFD")))
}

func scrubMessage(text string, secrets redact.Redactor) string {
	if text == "" {
		return ""
	}
	text = secrets.Secrets(plain(text))
	if concerns, shown := passwordValue(); concerns.MatchString(text) {
		text = shown.ReplaceAllString(text, "${1}"+redact.Secret)
	}
	return cut(strings.TrimSpace(redact.Personal(scrubWith(labelled(), scrubWith(credentials(), text)))), maxMessage)
}

// scrubLine is for a title or a name, which keeps the words that a secret only happens to be.
func scrubLine(text string, limit int, secrets redact.Redactor) string {
	if text == "" {
		return ""
	}
	text = secrets.Distinct().Text(scrubWith(credentials(), plain(text)))
	return cut(strings.TrimSpace(strings.ReplaceAll(text, "\n", " ")), limit)
}

func (t Test) scrubbed(secrets redact.Redactor) Test {
	t.File, t.Title, t.Project = scrubLine(t.File, maxName, secrets), scrubLine(t.Title, maxTitle, secrets), scrubLine(t.Project, maxName, secrets)
	t.Message, t.Millis = scrubMessage(t.Message, secrets), millis(float64(t.Millis))
	var malformed []string
	for _, written := range t.Malformed {
		malformed = append(malformed, scrubLine(written, 80, secrets))
	}
	t.Malformed = malformed
	return t
}

var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)TOKEN|SECRET|PASSW|CREDENTIAL|(?:^|_)(?:API)?KEY$|(?:^|_)PASS$|_PWD$|_PAT$`)
})

// SecretsIn returns what knows the values of those variables whose names say that they are secret.
func SecretsIn(environment []string) redact.Redactor {
	secrets := map[string]string{}
	for _, entry := range environment {
		if name, value, _ := strings.Cut(entry, "="); len(value) >= len("secret") && secretName().MatchString(name) {
			secrets[name] = value
		}
	}
	return redact.New(secrets)
}
