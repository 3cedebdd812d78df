// Package secrets encrypts what is kept at rest, reads the secrets that are kept
// elsewhere, and turns TOTP seeds into codes.
//
// [LoadKey] returns the installation's [Box]. What a Box seals opens only with
// the same key and the same context, so a value that was copied to another row
// is refused.
package secrets

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
)

// A sealed value is a header (the version, then the key's id), a nonce, the
// ciphertext and its tag. The id lets a reader with several keys pick one.
const (
	sealVersion = 1
	idSize      = 4
	headerSize  = 1 + idSize
)

var (
	// ErrWrongKey reports a value that another key sealed.
	ErrWrongKey = errors.New("the data was encrypted with another key")
	// ErrDamaged reports a value that was changed, cut short or sealed for another context.
	ErrDamaged = errors.New("an encrypted value is damaged, or belongs to another record")
)

// A Box seals values with one key, and opens those of older keys too. It is safe for concurrent use.
type Box struct {
	header    []byte
	aead      cipher.AEAD
	digestKey []byte
	source    string // where the key came from, for messages
	older     []*Box
}

func newBox(key []byte, source string) (*Box, error) {
	// Each use has a key of its own, so the public id says nothing of the others.
	derived, err := hkdf.Key(sha256.New, key, nil, "clickwright box 1", 2*keySize+idSize)
	if err != nil {
		return nil, fmt.Errorf("derive keys: %w", err)
	}
	sealKey, digestKey, id := derived[:keySize], derived[keySize:2*keySize], derived[2*keySize:]
	block, err := aes.NewCipher(sealKey)
	if err != nil {
		return nil, fmt.Errorf("set up AES: %w", err)
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, fmt.Errorf("set up GCM: %w", err)
	}
	return &Box{header: append([]byte{sealVersion}, id...), aead: aead, digestKey: digestKey, source: source}, nil
}

// Seal encrypts plain. The context names the place where the result is kept,
// and [Box.Open] must be given the same one.
func (b *Box) Seal(plain []byte, context string) []byte {
	sealed := make([]byte, 0, headerSize+len(plain)+b.aead.Overhead())
	return b.aead.Seal(append(sealed, b.header...), nil, plain, b.additional(context))
}

// Open decrypts what [Box.Seal] returned.
func (b *Box) Open(sealed []byte, context string) ([]byte, error) {
	if len(sealed) < headerSize+b.aead.Overhead() {
		return nil, ErrDamaged
	}
	if sealed[0] != sealVersion {
		return nil, fmt.Errorf("an encrypted value has format %d, which this release cannot read: upgrade Clickwright", sealed[0])
	}
	if !b.Sealed(sealed) {
		for _, old := range b.older {
			if old.Sealed(sealed) {
				return old.Open(sealed, context)
			}
		}
		return nil, fmt.Errorf("%w (id %x) than the one in %s (id %x): set %s to the original key, or restore the key file",
			ErrWrongKey, sealed[1:headerSize], b.source, b.header[1:], KeyVariable)
	}
	plain, err := b.aead.Open(nil, nil, sealed[headerSize:], b.additional(context))
	if err != nil {
		return nil, ErrDamaged
	}
	return plain, nil
}

// Sealed reports whether the value was sealed with the key that [Box.Seal] uses.
func (b *Box) Sealed(sealed []byte) bool { return bytes.HasPrefix(sealed, b.header) }

// ID names the key that [Box.Seal] uses, and says nothing of it.
func (b *Box) ID() string { return hex.EncodeToString(b.header[1:]) }

// KeepDigests gives keep the key of [Box.Digest], and goes on with the one that it returns.
// What a digest was made from is gone, so its key has to outlast the one it came from.
// It must be called before the Box is shared.
func (b *Box) KeepDigests(keep func(offered []byte) ([]byte, error)) error {
	kept, err := keep(b.digestKey)
	if err == nil {
		b.digestKey = kept
	}
	return err
}

// Digest returns a fingerprint for comparing data without storing it. It is
// keyed, because inputs are often short enough to guess from a plain hash.
func (b *Box) Digest(data []byte) string {
	mac := hmac.New(sha256.New, b.digestKey)
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil))
}

// String names the key without showing it, should a Box reach a log.
func (b *Box) String() string { return fmt.Sprintf("key %x from %s", b.header[1:], b.source) }

func (b *Box) additional(context string) []byte { return slices.Concat(b.header, []byte(context)) }
