//go:build unix

package leak

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"html"
	"image/png"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The search shares no code with the product's redaction, whose mistakes it would repeat.

// spellings returns the ways to write a value, in lower case.
func spellings(value string) []string {
	all := []string{
		value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), strings.Trim(encode(value), `"`), hex.EncodeToString([]byte(value)),
	}
	for shift := range 3 {
		for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			text := alphabet.EncodeToString([]byte(strings.Repeat("x", shift) + value))
			all = append(all, text[4:len(text)-2])
		}
	}
	for i := range all {
		all[i] = strings.ToLower(all[i])
	}
	return all
}

// A part of a value that no escaping changes finds the spellings that nobody thought of.
var (
	credentials = []string{password, "tangerine", seed}
	private     = []string{username, email, "marisol.okafor", phone, "7946 0958", card, iban}
)

func search(t *testing.T, where string, data []byte, values ...string) {
	t.Helper()
	lower := bytes.ToLower(data)
	for _, value := range values {
		for _, spelling := range spellings(value) {
			if at := bytes.Index(lower, []byte(spelling)); at >= 0 {
				t.Errorf("%s has %q: %q", where, value, lower[max(0, at-100):min(len(lower), at+100)])
				break
			}
		}
	}
}

// searchCodes looks only where a code stands alone, as six digits turn up by chance in times and hashes.
func searchCodes(t *testing.T, where string, data []byte, codes []string) {
	t.Helper()
	if found := regexp.MustCompile(`[ ">](` + strings.Join(codes, "|") + `)[ "<:]`).Find(data); found != nil {
		t.Errorf("%s has the code %s", where, found)
	}
}

func searchPicture(t *testing.T, where string, data []byte) {
	t.Helper()
	picture := must(png.Decode(bytes.NewReader(data)))
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if r, g, b, _ := picture.At(x, y).RGBA(); r > 0xd000 && g < 0x4000 && b < 0x4000 {
				t.Errorf("%s shows something private at %d, %d", where, x, y)
				return
			}
		}
	}
}

// files returns every file of a folder as it is on the disk.
func files(dir string) map[string][]byte {
	all := map[string][]byte{}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(path); err == nil {
			all[strings.TrimPrefix(path, dir+"/")] = data
		}
		return nil
	})
	return all
}
