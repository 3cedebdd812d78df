package receipt

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/clickwright/clickwright/internal/connector"
)

const publicBlock = "PUBLIC KEY"

// Keys are the public keys that are trusted, by their [KeyID].
type Keys map[string]ed25519.PublicKey

// KeyID returns a key's OpenSSH fingerprint, which is also what go-securesystemslib knows it by.
func KeyID(key ed25519.PublicKey) string {
	id, _ := dsse.SHA256KeyID(key) // it fails only for a key of another size, which verifies nothing
	return id
}

// PEM returns a key as OpenSSL writes it. A file may have several, one after another.
func PEM(key ed25519.PublicKey) []byte {
	der, _ := x509.MarshalPKIXPublicKey(key) // it fails only for another type
	return pem.EncodeToMemory(&pem.Block{Type: publicBlock, Bytes: der})
}

// ParseKeys reads a file of public keys in PEM.
func ParseKeys(file []byte) (Keys, error) {
	text, err := textOf(file)
	if err != nil {
		return nil, err
	}
	keys, blocks := Keys{}, 0
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if blocks++; block.Type != publicBlock {
			return nil, fmt.Errorf("it holds a %s, and only public keys belong in it", connector.Quote(block.Type))
		}
		parsed, _ := x509.ParsePKIXPublicKey(block.Bytes)
		key, ok := parsed.(ed25519.PublicKey)
		if !ok {
			return nil, fmt.Errorf("its key number %d is not an Ed25519 key", blocks)
		}
		keys[KeyID(key)] = key
	}
	switch {
	case blocks < bytes.Count(text, []byte("-----BEGIN")): // the decoder skips what it cannot read
		return nil, errors.New("a key in it is damaged or cut short")
	case blocks == 0:
		return nil, errors.New("it holds no public key in PEM: `clickwright signing-key export` prints such a file")
	}
	return keys, nil
}
