package secrets

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func load(t *testing.T, dir string) *Box {
	t.Helper()
	box, err := LoadKey(dir)
	if err != nil {
		t.Fatal(err)
	}
	return box
}

func TestSeal(t *testing.T) {
	t.Setenv(KeyVariable, "")
	box, plain := load(t, t.TempDir()), []byte("correct horse")
	sealed := box.Seal(plain, "row 1")
	if got, err := box.Open(sealed, "row 1"); err != nil || !bytes.Equal(got, plain) {
		t.Errorf("Open = %q, %v", got, err)
	}
	if bytes.Contains(sealed, plain) || bytes.Equal(sealed, box.Seal(plain, "row 1")) {
		t.Error("the sealed form shows the text, or repeats")
	}
	if _, err := box.Open(sealed, "row 2"); !errors.Is(err, ErrDamaged) {
		t.Errorf("in another row: %v", err)
	}
	if _, err := load(t, t.TempDir()).Open(sealed, "row 1"); !errors.Is(err, ErrWrongKey) || !strings.Contains(err.Error(), KeyVariable) {
		t.Errorf("with another key: %v", err)
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		if _, err := box.Open(changed, "row 1"); err == nil {
			t.Errorf("opened with byte %d changed", i)
		}
		if _, err := box.Open(sealed[:i], "row 1"); err == nil {
			t.Errorf("opened when cut to %d bytes", i)
		}
	}
}

func TestDigest(t *testing.T) {
	t.Setenv(KeyVariable, "")
	dir, data := t.TempDir(), []byte("a")
	digest := load(t, dir).Digest(data)
	if digest != load(t, dir).Digest(data) {
		t.Error("one key gave two digests")
	}
	if digest == load(t, dir).Digest([]byte("b")) || digest == load(t, t.TempDir()).Digest(data) {
		t.Error("the digest ignores the data or the key")
	}
}

func TestKeyFileIsMadeOnce(t *testing.T) {
	t.Setenv(KeyVariable, "")
	dir := filepath.Join(t.TempDir(), "new")
	digests := make([]string, 16)
	var starts sync.WaitGroup
	for i := range digests {
		starts.Go(func() {
			box, err := LoadKey(dir)
			if err != nil {
				t.Error(err)
				return
			}
			digests[i] = box.Digest(nil)
		})
	}
	starts.Wait()
	for _, digest := range digests {
		if digest != digests[0] {
			t.Fatal("starts at the same moment got different keys")
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
	if info, err := os.Stat(filepath.Join(dir, keyFile)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("key file: %v, %v", info, err)
	}
}

func TestDamagedKeyFileIsNotReplaced(t *testing.T) {
	t.Setenv(KeyVariable, "")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, keyFile), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadKey(dir); err == nil || !strings.Contains(err.Error(), "backup") {
		t.Errorf("LoadKey = %v", err)
	}
}

func TestKeyVariable(t *testing.T) {
	dir, key := t.TempDir(), bytes.Repeat([]byte{0xfb}, keySize)
	t.Setenv(KeyVariable, base64.StdEncoding.EncodeToString(key)+"\n")
	digest := load(t, dir).Digest(nil)
	t.Setenv(KeyVariable, base64.RawURLEncoding.EncodeToString(key))
	if load(t, dir).Digest(nil) != digest {
		t.Error("two spellings of one key differ")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 0 {
		t.Errorf("the folder holds %v", entries)
	}
	t.Setenv(KeyVariable, "c2hvcnQ=")
	if _, err := LoadKey(dir); err == nil || !strings.Contains(err.Error(), "32 bytes") || strings.Contains(err.Error(), "c2hvcnQ") {
		t.Errorf("a short key: %v", err)
	}
}
