package receipt

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clickwright/clickwright/internal/connector"
)

// The parts of a run that a receipt binds and does not show.
const (
	Inputs  = "inputs"
	Outputs = "outputs"
	Writes  = "writes"
	// Brief takes the place of the inputs in a run that is no call.
	Brief = "brief"
)

const saltSize = 32

// A Disclosure shows what stands behind some of a receipt's salted digests. Each
// part has a salt of its own, so that to show one is no help in guessing another.
type Disclosure struct {
	RunID string                 `json:"run_id"`
	Parts map[string]SaltedValue `json:"parts"`
}

// A SaltedValue is one part of a [Disclosure].
type SaltedValue struct {
	Salt  string          `json:"salt" doc:"32 bytes, in hexadecimal."`
	Value json.RawMessage `json:"value"`
}

// Salt gives a value a new salt.
func Salt(value any) (SaltedValue, error) {
	salt := make([]byte, saltSize)
	_, _ = rand.Read(salt) // documented never to fail
	encoded, err := Canonical(value)
	return SaltedValue{Salt: hex.EncodeToString(salt), Value: encoded}, err
}

// Digest returns the HMAC-SHA256 of the value in canonical JSON, with the salt as its key.
func (v SaltedValue) Digest() (string, error) {
	salt, err := hex.DecodeString(v.Salt)
	if err != nil || len(salt) != saltSize {
		return "", fmt.Errorf("a salt is %d bytes in hexadecimal", saltSize)
	}
	value, err := canonical(slices.Clone([]byte(v.Value)))
	mac := hmac.New(sha256.New, salt)
	mac.Write(value)
	return hex.EncodeToString(mac.Sum(nil)), err
}

// readDisclosure takes a file for one only if all that it shows would be checked: no other field, and no name in another case.
func readDisclosure(file []byte) (d Disclosure, ok bool) {
	given, err := canonicalFile(file)
	if err != nil || json.Unmarshal(given, &d) != nil || len(d.Parts) == 0 {
		return d, false
	}
	read, err := Canonical(d)
	return d, err == nil && slices.Equal(read, given)
}

func (s Statement) matchDisclosure(d Disclosure) (string, error) {
	if d.RunID != s.RunID {
		return "", fmt.Errorf("it is a disclosure of the run %s, and the receipt is of %s", connector.Quote(d.RunID), s.RunID)
	}
	var shown []string
	for _, name := range slices.Sorted(maps.Keys(d.Parts)) {
		if digest, err := d.Parts[name].Digest(); err != nil || digest != s.Salted[name] {
			return "", fmt.Errorf("its part %s is not what this receipt binds", connector.Quote(name))
		}
		shown = append(shown, name)
	}
	return "a true disclosure of the " + strings.Join(shown, " and the "), nil
}
