package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// username is the secret that by itself signs nobody in.
const username = "username"

// A Redactor knows an account's secrets. It never changes, and the zero value knows none.
//
// A secret that could be a word or a number of the page's own, such as admin or
// 1234, is plain, and is found only where it stands alone. Any other is found anywhere.
type Redactor struct {
	secrets []secret
}

type secret struct {
	value string
	user  bool
	plain bool
	forms []form
}

// New returns a Redactor for secrets by name. The one named username is the user name.
func New(secrets map[string]string) Redactor { return Redactor{}.With(secrets) }

// With returns a Redactor that also knows these secrets, such as a code that has just been made.
func (r Redactor) With(secrets map[string]string) Redactor {
	var more Redactor
	for _, value := range secrets {
		if strings.TrimSpace(value) == "" {
			continue
		}
		// Nothing can tell the two apart in admin and admin.
		s := secret{value: value, user: value == secrets[username], plain: isPlain(value)}
		s.forms = forms(s, secrets[username])
		more.secrets = append(more.secrets, s)
	}
	return r.And(more)
}

// And returns a Redactor that knows the secrets of both.
func (r Redactor) And(more Redactor) Redactor {
	known := slices.Clone(r.secrets)
	for _, s := range more.secrets {
		if !slices.ContainsFunc(known, func(k secret) bool { return k.value == s.value && k.user == s.user }) {
			known = append(known, s)
		}
	}
	return Redactor{known}
}

// isPlain reports whether a value is short, one word, or a number no longer than a code.
func isPlain(value string) bool {
	only := func(is func(rune) bool) bool {
		return !strings.ContainsFunc(value, func(r rune) bool { return !is(r) })
	}
	_, first := utf8.DecodeRuneInString(value)
	word := only(unicode.IsLetter) && !strings.ContainsFunc(value[first:], unicode.IsUpper)
	return len(value) < 6 || (len(value) <= 8 && only(unicode.IsDigit)) || (len(value) <= len("administrator") && word)
}

func (r Redactor) without(drop func(secret) bool) Redactor {
	return Redactor{slices.DeleteFunc(slices.Clone(r.secrets), drop)}
}

// Credentials returns a Redactor for what a caller is owed unchanged. It leaves
// the user name alone, and finds a plain secret only in its own letter case.
func (r Redactor) Credentials() Redactor {
	r = r.without(func(s secret) bool { return s.user })
	for i, s := range r.secrets {
		if s.plain {
			encoded := slices.DeleteFunc(slices.Clone(s.forms), func(f form) bool { return f.reach == asWord && !f.exact })
			r.secrets[i].forms = append(encoded, form{s.value, true, asWord})
		}
	}
	return r
}

// Distinct returns a Redactor without the plain secrets, so that what it finds is not there by chance.
func (r Redactor) Distinct() Redactor { return r.without(func(s secret) bool { return s.plain }) }

// Besides returns a Redactor without the user name and the plain secrets, where a public text has them.
// An account with the password admin can then still have a connector for /admin/.
func (r Redactor) Besides(public string) Redactor {
	return r.without(func(s secret) bool { return (s.plain || s.user) && len(Redactor{[]secret{s}}.spans(public)) > 0 })
}

// Text replaces secrets and personal data with marks.
func (r Redactor) Text(text string) string { return replace(text, r.Spans(text)) }

// Spans returns what [Redactor.Text] replaces, in order.
func (r Redactor) Spans(text string) []Span { return find(text, r.spans, personal) }

// Secrets replaces secrets with [Secret], and leaves personal data.
func (r Redactor) Secrets(text string) string {
	if len(r.secrets) == 0 {
		return text
	}
	return replace(text, find(text, r.spans))
}

// Is reports whether the text is exactly one of the secrets.
func (r Redactor) Is(text string) bool {
	return slices.ContainsFunc(r.secrets, func(s secret) bool { return s.value == text })
}

// Resembles reports whether a field's value may be a secret that the page cut short, split or punctuated.
func (r Redactor) Resembles(value string) bool {
	value = essence(value)
	return len(value) >= 3 && slices.ContainsFunc(r.secrets, func(s secret) bool { return strings.Contains(essence(s.value), value) })
}

func essence(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// String keeps the secrets out of a log that is given a Redactor.
func (r Redactor) String() string { return "redactor" }

func (r Redactor) spans(text string) []Span {
	if len(r.secrets) == 0 {
		return nil
	}
	var spans []Span
	folded := fold(text)
	for _, s := range r.secrets {
		if !s.plain {
			spans = append(spans, cutShort(text, folded, s)...)
		}
		for _, f := range s.forms {
			within := folded
			if f.exact {
				within = text
			}
			for from := 0; ; {
				skip := strings.Index(within[from:], f.text)
				if skip < 0 {
					break
				}
				span := Span{from + skip, from + skip + len(f.text), Secret}
				if from = span.Start + 1; f.fits(text, &span) {
					spans, from = append(spans, span), span.End
				}
			}
		}
	}
	return spans
}

// cutShort finds the start of a secret where a quotation or the site has dropped the rest.
// Without an ellipsis it asks for more, as the password Northwind-7 starts with the site's name.
func cutShort(text, folded string, s secret) (spans []Span) {
	const least, long = 4, 12
	value := fold(s.value)
	for from := 0; ; from++ {
		skip := strings.Index(folded[from:], value[:least])
		if skip < 0 {
			return spans
		}
		from += skip
		end := from + least
		for end < len(text) && end-from < len(value) && folded[end] == value[end-from] {
			end++
		}
		for end > from && end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		rest, telling := text[end:], !s.user && !isPlain(strings.TrimRight(text[from:end], " .,:;-_"))
		if end > from && (strings.HasPrefix(rest, ellipsis) || (telling && (end-from >= long || rest == "" || rest[0] == '"'))) {
			spans = append(spans, Span{from, end, Secret})
		}
	}
}

// fold gives lower case, and a space for a plus and any other blank, with each byte in its place.
func fold(text string) string {
	out := []byte(text)
	for i, r := range text {
		switch lower := unicode.ToLower(r); {
		case r == '+' || r == '\n' || r == '\r' || r == '\t':
			out[i] = ' '
		case lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r):
			utf8.EncodeRune(out[i:], lower)
		}
	}
	return string(out)
}
