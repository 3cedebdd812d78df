package redact

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// A form is one way to write a secret, other than by escapes, which a [view] undoes.
type form struct {
	text string
	// exact says that it is not folded.
	exact bool
	reach reach
}

// A reach says where a form counts.
type reach int

const (
	anywhere reach = iota
	asWord         // not inside a longer word or number
	asName         // nor as a part of a path, a host or an id
	inBase64       // anywhere, and it takes the rest of the base64 with it
)

// minEncoded is the fewest characters of hex or base64 that do not turn up by chance.
const minEncoded = 8

func (f form) fits(text string, span *Span) bool {
	before, after := at(text, span.Start-1), at(text, span.End)
	switch f.reach {
	case asWord:
		return !isAlnum(before) && !isAlnum(after)
	case asName:
		joined := func(c, beyond byte) bool { return isAlnum(c) || c == '/' || (oneOf(c, "-_.") && isAlnum(beyond)) }
		return !joined(before, at(text, span.Start-2)) && !joined(after, at(text, span.End+1))
	case inBase64:
		// The characters at each end hold some of the secret's bits, and Basic authentication has the user name there.
		for isAlnum(at(text, span.Start-1)) {
			span.Start--
		}
		for isAlnum(at(text, span.End)) || oneOf(at(text, span.End), "+/=") {
			span.End++
		}
	}
	return true
}

func forms(s secret, user string) []form {
	var all []form
	add := func(f form) {
		if !f.exact {
			f.text = fold(f.text)
		}
		if f.text != "" && !slices.Contains(all, f) {
			all = append(all, f)
		}
	}
	encoded := func(text string, exact bool, r reach) {
		if len(text) >= minEncoded {
			add(form{text, exact, r})
		}
	}
	written := form{reach: anywhere}
	switch {
	case s.plain && s.user:
		// A label "Operator" is not the user operator.
		written = form{exact: true, reach: asName}
	case s.plain:
		written.reach = asWord
	}
	latin, _ := charmap.Windows1252.NewEncoder().String(s.value) // empty where it has no such form
	for _, text := range []string{s.value, strings.Join(strings.Fields(s.value), " "), strings.ToUpper(s.value), latin} {
		if written.text = text; !written.exact || text == s.value {
			add(written)
		}
	}

	raw := []byte(s.value)
	encoded(hex.EncodeToString(raw), false, anywhere)
	quoted, _ := json.Marshal(s.value)
	inner := []string{s.value, latin, url.QueryEscape(s.value), string(quoted[1 : len(quoted)-1]), strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s.value)}
	if !s.user {
		inner = append(inner, user+":"+s.value)
		// A page that hashes the password before sending it has made the hash the password.
		a, b, c := md5.Sum(raw), sha1.Sum(raw), sha256.Sum256(raw)
		for _, sum := range [][]byte{a[:], b[:], c[:]} {
			encoded(hex.EncodeToString(sum), false, anywhere)
		}
	}
	for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for _, text := range inner {
			for shift := range 3 {
				// Only these characters are the same whatever stands before and after.
				whole := alphabet.EncodeToString(append(make([]byte, shift), text...))
				if from, to := (shift*8+5)/6, (shift+len(text))*8/6; from < to {
					encoded(whole[from:to], true, inBase64)
				}
			}
		}
		if len(raw) >= 3 {
			add(form{alphabet.EncodeToString(raw), true, asWord})
		}
	}
	return all
}
