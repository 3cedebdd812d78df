package secrets

import (
	"strings"
	"testing"
	"time"
)

// The seeds and codes are the test vectors of RFC 6238, at 59 seconds.
const rfcSeed = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"

func TestTOTP(t *testing.T) {
	for seed, want := range map[string]string{
		rfcSeed: "287082",
		"gezd gnbv gy3t qojq\u00a0gezd-gnbv-gy3t-qojq":                                                "287082",
		"otpauth://totp/Shop:ann?issuer=Shop&secret=" + rfcSeed:                                       "287082",
		"otpauth://totp/ann?digits=8&secret=" + rfcSeed:                                               "94287082",
		"otpauth://totp/ann?period=60&secret=" + rfcSeed:                                              "755224",
		"otpauth://totp/ann?digits=8&algorithm=sha256&secret=" + rfcSeed + "GEZDGNBVGY3TQOJQGEZA====": "46119246",
	} {
		if got, err := TOTP(seed, time.Unix(59, 0)); err != nil || got != want {
			t.Errorf("TOTP(%q) = %q, %v; want %q", seed, got, err, want)
		}
	}
}

func TestCheckSeed(t *testing.T) {
	for seed, want := range map[string]string{
		"":                                     "too short",
		"234567":                               "not a code",
		rfcSeed + "10":                         "base32",
		"otpauth://totp/ann":                   "too short",
		"otpauth://hotp/ann?secret=" + rfcSeed: "otpauth://totp/",
		"otpauth://totp/%zz?secret=" + rfcSeed: "otpauth://totp/",
		"otpauth://totp/ann?algorithm=MD5&secret=" + rfcSeed: "algorithm",
		"otpauth://totp/ann?digits=40&secret=" + rfcSeed:     "digits",
		"otpauth://totp/ann?period=0&secret=" + rfcSeed:      "period",
	} {
		err := CheckSeed(seed)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), rfcSeed) {
			t.Errorf("CheckSeed(%q) = %v; want %q, and no seed", seed, err, want)
		}
	}
}
