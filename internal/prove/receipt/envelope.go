package receipt

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/clickwright/clickwright/internal/connector"
)

// Sign returns the envelope of a value. It has no space in it and no line ending, so no byte of it is idle.
func Sign(key ed25519.PrivateKey, payloadType string, value any) ([]byte, error) {
	payload, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	public, _ := key.Public().(ed25519.PublicKey)
	return envelop(payloadType, payload, KeyID(public), ed25519.Sign(key, dsse.PAE(payloadType, payload)))
}

func envelop(payloadType string, payload []byte, keyID string, signature []byte) ([]byte, error) {
	return json.Marshal(dsse.Envelope{
		PayloadType: payloadType, Payload: base64.StdEncoding.EncodeToString(payload),
		Signatures: []dsse.Signature{{KeyID: keyID, Sig: base64.StdEncoding.EncodeToString(signature)}},
	})
}

// Opened is an envelope whose signature has been checked.
type Opened struct {
	Type    string
	Payload []byte
	KeyID   string
	// Envelope is the file as it was issued, and Resaved says that the one given spelt the same JSON in another way.
	Envelope []byte
	Resaved  bool
}

// ErrResaved reports a file that only [Keys.OpenResaved] takes.
var ErrResaved = errors.New("what was signed is whole, but the file is not the one that was issued: it has other spacing, line endings, escapes or encoding")

// Open checks that a file is, byte for byte, an envelope which one of the keys signed.
func (keys Keys) Open(file []byte) (Opened, error) {
	opened, err := keys.OpenResaved(file)
	if opened.Resaved {
		return Opened{}, ErrResaved
	}
	return opened, err
}

// OpenResaved is [Keys.Open] for a file that some program may have saved anew.
//
// DSSE signs only the payload and its type, and its readers forgive much else: a name in another case, a
// second signature, another key id, the spare bits of base64. So the envelope is built again from what was
// signed, and the file must be that JSON value. Only what an editor or a shell changes may differ.
func (keys Keys) OpenResaved(file []byte) (Opened, error) {
	given, err := canonicalFile(file)
	if err != nil {
		return Opened{}, err
	}
	var e dsse.Envelope
	if json.Unmarshal(given, &e) != nil || e.PayloadType == "" || e.Payload == "" || len(e.Signatures) != 1 {
		return Opened{}, errors.New("the file is no receipt and no proof: those have a payloadType, a payload and one signature")
	}
	keyID := e.Signatures[0].KeyID
	key := keys[keyID]
	if key == nil {
		return Opened{}, fmt.Errorf("the file names the key %s, which is not among those trusted here: it is another installation's, "+
			"it is newer than these keys, or the file was changed", connector.Quote(keyID))
	}
	payload, errPayload := base64.StdEncoding.DecodeString(e.Payload)
	signature, errSignature := base64.StdEncoding.DecodeString(e.Signatures[0].Sig)
	if errPayload != nil || errSignature != nil || !ed25519.Verify(key, dsse.PAE(e.PayloadType, payload), signature) {
		return Opened{}, errors.New("the signature does not fit the content: the file was changed after it was signed")
	}
	issued, err := envelop(e.PayloadType, payload, keyID, signature)
	if err != nil {
		return Opened{}, err
	}
	if wanted, err := canonicalFile(issued); err != nil || !bytes.Equal(given, wanted) {
		return Opened{}, errors.New("the envelope around the signed content is not the one that was issued: the file was changed")
	}
	return Opened{Type: e.PayloadType, Payload: payload, KeyID: keyID, Envelope: issued, Resaved: !bytes.Equal(file, issued)}, nil
}

// Unchecked decodes the payload of an envelope that needs no checking, as it comes from the installation's own store.
func Unchecked[T any](envelope []byte) (value T, err error) {
	var e dsse.Envelope
	if err := json.Unmarshal(envelope, &e); err != nil {
		return value, err
	}
	payload, err := e.DecodeB64Payload()
	if err == nil {
		err = json.Unmarshal(payload, &value)
	}
	return value, err
}

// Canonical encodes a value as RFC 8785 has it, except that numbers stay as written: it would round a long one.
func Canonical(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return canonical(data)
}

func canonical(value jsontext.Value) ([]byte, error) {
	err := value.Canonicalize(jsontext.CanonicalizeRawInts(false), jsontext.CanonicalizeRawFloats(false))
	return value, err
}

func canonicalFile(file []byte) ([]byte, error) {
	text, err := textOf(file)
	if err == nil {
		text, err = canonical(text)
	}
	if err != nil {
		return nil, errors.New("the file is not valid JSON: it is no receipt and no proof, or it was changed or cut short")
	}
	return text, nil
}

// textOf returns a copy in UTF-8.
func textOf(file []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	return text, err
}
