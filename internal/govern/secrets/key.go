package secrets

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// KeyVariable is the environment variable that holds the key, in base64.
const KeyVariable = "CLICKWRIGHT_KEY"

const (
	keySize = 32
	keyFile = "key"
)

// LoadKey returns a Box for the key in [KeyVariable]. Where that is not set it
// uses the key file in dir, which it makes the first time.
func LoadKey(dir string) (*Box, error) {
	if text := os.Getenv(KeyVariable); text != "" {
		key, ok := decodeKey(text)
		if !ok {
			return nil, fmt.Errorf("%s must be %d bytes in base64: make one with `openssl rand -base64 %d`", KeyVariable, keySize, keySize)
		}
		return newBox(key, KeyVariable)
	}

	path := filepath.Join(dir, keyFile)
	if _, err := os.Stat(path); err != nil {
		if err := makeKeyFile(path); err != nil {
			return nil, fmt.Errorf("cannot make the key file (%w): choose another folder with --data, or set %s", err, KeyVariable)
		}
	}
	text, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		return nil, fmt.Errorf("cannot read the key file (%w): run as its owner, or set %s", err, KeyVariable)
	}
	key, ok := decodeKey(string(text))
	if !ok {
		return nil, fmt.Errorf("the key file %s is not %d bytes in base64: restore it from a backup", path, keySize)
	}
	return newBox(key, path)
}

// decodeKey takes either base64 alphabet, padded or not.
func decodeKey(text string) ([]byte, bool) {
	text = strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimSpace(text))
	key, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	return key, err == nil && len(key) == keySize
}

// makeKeyFile writes a key under another name and links it into place. A link
// never replaces a file, so of two processes that start together one wins, and
// neither can read half a key.
func makeKeyFile(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".key-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()

	key := make([]byte, keySize)
	_, _ = rand.Read(key) // documented never to fail
	_, err = draft.WriteString(base64.StdEncoding.EncodeToString(key) + "\n")
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// The name must outlast a power cut, as the data sealed with the key will.
	// Windows cannot sync a folder, so a failure here is not an error.
	if folder, err := os.Open(filepath.Clean(dir)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}
