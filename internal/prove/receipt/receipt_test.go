package receipt

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"
	"golang.org/x/text/encoding/unicode"

	"github.com/clickwright/clickwright/internal/connector"
	"github.com/clickwright/clickwright/internal/run"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func keyOf(seed byte) (ed25519.PrivateKey, ed25519.PublicKey) {
	private := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
	return private, ed25519.PublicKey(private[ed25519.SeedSize:])
}

var (
	ours, ourPublic     = keyOf(1)
	theirs, theirPublic = keyOf(2)
	_, retired          = keyOf(3)
	trusted             = Keys{KeyID(ourPublic): ourPublic, KeyID(retired): retired}
	code                = []byte("test('it', () => {});\n")
	passing             = Statement{RunID: "run_1", Kind: run.Test, Status: run.OK, Test: &UsedTest{SHA256: connector.Digest(code), Passed: true}}
)

// The payloads leave no, two and four spare bits in their base64. The signature always has four.
func TestEachChangedByteFails(t *testing.T) {
	positions, tried := 0, 0
	for _, payload := range []string{"~~?ÿ", "~~?ÿ~", "~~?ÿ~~"} {
		file := must(Sign(ours, Type, payload))
		must(trusted.Open(file))
		positions += len(file)
		refuse := func(changed []byte) {
			tried++
			if _, err := trusted.Open(changed); err == nil {
				t.Errorf("this verified:\n%s\nand was issued as\n%s", changed, file)
			}
		}
		for at, was := range file {
			others := append([]byte(" \n\t\x00\xff\"\\=-_+/A0,"), was^0x20, was^1, was^2, was+1, was-1)
			if next := file[min(at+1, len(file)-1)]; next == '=' || was == '=' {
				for b := range 256 {
					others = append(others, byte(b))
				}
			}
			for _, other := range others {
				if changed := slices.Clone(file); other != was {
					changed[at] = other
					refuse(changed)
				}
			}
			refuse(slices.Delete(slices.Clone(file), at, at+1))
			for _, added := range []byte("A \n") {
				refuse(slices.Insert(slices.Clone(file), at+1, added))
			}
		}
		refuse(append([]byte(" "), file...))
	}
	t.Logf("%d changes at %d positions", tried, positions)
}

func TestWhatOtherReadersForgiveFails(t *testing.T) {
	file := string(must(Sign(ours, Type, passing)))
	signature := file[strings.Index(file, `{"keyid"`) : len(file)-2]
	edit := func(from, to string) string { return strings.Replace(file, from, to, 1) }
	for name, tc := range map[string]struct{ file, says string }{
		"a name in another case":   {edit(`"payload"`, `"Payload"`), "not the one that was issued"},
		"another field":            {edit(`{`, `{"passed":true,`), "not the one that was issued"},
		"a line break in base64":   {edit(`"payload":"`, `"payload":"\n`), "not the one that was issued"},
		"a name twice":             {edit(`{`, `{"payload":"e30=",`), "not valid JSON"},
		"a second envelope":        {file + file, "not valid JSON"},
		"a second signature":       {edit(signature, signature+","+signature), "one signature"},
		"no key id":                {edit(KeyID(ourPublic), ""), "not among those trusted"},
		"another trusted key's id": {edit(KeyID(ourPublic), KeyID(retired)), "does not fit"},
		"another type":             {edit("receipt", "proof"), "does not fit"},
		"a key that it carries": {
			strings.Replace(string(must(Sign(theirs, Type, passing))), `"keyid"`, `"public":`+string(must(json.Marshal(string(PEM(theirPublic)))))+`,"keyid"`, 1),
			"not among those trusted",
		},
		"nothing":      {"", "not valid JSON"},
		"deep nesting": {strings.Repeat("[", 1<<20), "not valid JSON"},
		"other JSON":   {`{"status": "ok"}`, "no receipt"},
	} {
		if _, err := trusted.OpenResaved([]byte(tc.file)); err == nil || !strings.Contains(err.Error(), tc.says) {
			t.Errorf("%s: got %v, want %q", name, err, tc.says)
		}
	}
	if _, err := must(trusted.Open(must(Sign(ours, "application/other", passing)))).Statement(); err == nil {
		t.Error("another type was read as a receipt")
	}
}

func savedAnew(file []byte) map[string][]byte {
	return map[string][]byte{
		"a line ending": append(slices.Clone(file), '\n'),
		"a BOM":         append([]byte("\uFEFF"), file...),
		"PowerShell":    must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(bytes.ReplaceAll(append(slices.Clone(file), '\n'), []byte("\n"), []byte("\r\n")))),
	}
}

func TestAFileThatWasSavedAnew(t *testing.T) {
	file := must(Sign(ours, Type, passing))
	var value any
	must(0, json.Unmarshal(file, &value))
	variants := savedAnew(file)
	variants["sorted and indented"] = must(json.MarshalIndent(value, "", "\t"))
	variants["escaped"] = bytes.ReplaceAll(file, []byte("/"), []byte(`\/`))
	for name, variant := range variants {
		if opened, err := trusted.OpenResaved(variant); err != nil || !opened.Resaved || !bytes.Equal(opened.Envelope, file) {
			t.Errorf("%s: got %+v, %v", name, opened, err)
		}
		if _, err := trusted.Open(variant); !errors.Is(err, ErrResaved) {
			t.Errorf("%s is not told from the file that was issued: %v", name, err)
		}
	}
	if must(trusted.OpenResaved(file)).Resaved {
		t.Error("the file as it was issued counts as saved anew")
	}
}

func TestKeyFiles(t *testing.T) {
	file := append(PEM(ourPublic), PEM(retired)...)
	for name, variant := range savedAnew(file) {
		if keys, err := ParseKeys(variant); err != nil || len(keys) != 2 || !keys[KeyID(retired)].Equal(retired) {
			t.Errorf("%s: got %v, %v", name, keys, err)
		}
	}
	for says, bad := range map[string][]byte{
		"no public key": must(Sign(ours, Type, passing)),
		"cut short":     file[:len(file)-30],
		"only public":   bytes.ReplaceAll(file, []byte("PUBLIC"), []byte("PRIVATE")),
		"not an Ed":     bytes.Replace(file, []byte("MCowBQYDK2Vw"), []byte("MCowBQYDK2Vu"), 1), // X25519
	} {
		if _, err := ParseKeys(bad); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestTheLibrarysOwnVerifier(t *testing.T) {
	key := must(signerverifier.LoadKey(PEM(ourPublic)))
	key.KeyID = "" // so that the library works it out
	verifier := must(dsse.NewEnvelopeVerifier(must(signerverifier.NewED25519SignerVerifierFromSSLibKey(key))))
	for i, signer := range []ed25519.PrivateKey{ours, theirs} {
		var envelope dsse.Envelope
		must(0, json.Unmarshal(must(Sign(signer, Type, passing)), &envelope))
		if _, err := verifier.Verify(t.Context(), &envelope); (err == nil) != (i == 0) {
			t.Errorf("signer %d: %v", i, err)
		}
	}
}

func TestOnlyAPassOfThatCodeProves(t *testing.T) {
	must(0, passing.Proves(code))
	failed, unknown, call := passing, passing, passing
	failed.Test, unknown.Status, call.Test = &UsedTest{SHA256: passing.Test.SHA256}, run.Unknown, nil
	for i, err := range []error{failed.Proves(code), unknown.Proves(code), call.Proves(code), passing.Proves(bytes.TrimSpace(code))} {
		if err == nil {
			t.Errorf("case %d proves it", i)
		}
	}
}

func TestDisclosure(t *testing.T) {
	value := map[string]any{"name": "Zoë <b>", "order": json.Number("12345678901234567890")}
	inputs, again := must(Salt(value)), must(Salt(value))
	if must(inputs.Digest()) == must(again.Digest()) {
		t.Fatal("the same value has the same digest twice")
	}
	s := Statement{RunID: "run_1", Salted: map[string]string{Inputs: must(inputs.Digest())}, Artifacts: []DigestedFile{{Name: "lost.png"}}}
	file := string(must(json.MarshalIndent(Disclosure{RunID: s.RunID, Parts: map[string]SaltedValue{Inputs: inputs}}, "", " ")))
	for _, variant := range savedAnew([]byte(file)) {
		must(s.Match(variant))
	}
	for _, edit := range [][2]string{
		{"Zoë", "Zoe"}, {"567890", "567891"}, {inputs.Salt, again.Salt}, {inputs.Salt, inputs.Salt + "00"}, {"run_1", "run_2"}, {`"inputs"`, `"outputs"`},
		{`"salt"`, `"Value": {"name": "Eve"}, "salt"`}, {`"parts"`, `"outputs": {}, "parts"`}, {file, `{"run_id": "run_1", "parts": {}}`}, {file, ""},
	} {
		if what, err := s.Match([]byte(strings.Replace(file, edit[0], edit[1], 1))); err == nil {
			t.Errorf("with %s for %s, it is %s", edit[1], edit[0], what)
		}
	}
}

func FuzzOpen(f *testing.F) {
	file := must(Sign(ours, Type, passing))
	f.Add(file)
	f.Add(PEM(ourPublic))
	f.Add(savedAnew(file)["PowerShell"])
	f.Fuzz(func(t *testing.T, given []byte) {
		if opened, err := trusted.OpenResaved(given); err == nil && !bytes.Equal(opened.Envelope, file) {
			t.Errorf("%q verified", given)
		}
		if keys, err := ParseKeys(given); err == nil && len(keys) == 0 {
			t.Errorf("%q is a file of no keys", given)
		}
		if _, err := passing.Match(given); err == nil && !bytes.Equal(given, code) {
			t.Errorf("%q belongs to the run", given)
		}
	})
}
