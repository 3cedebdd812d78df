package match

import (
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Collapse trims text and makes each run of spaces one.
func Collapse(text string) string { return strings.Join(strings.Fields(text), " ") }

// Shows reports whether text has phrase in it, in any letter case and spacing.
func Shows(text, phrase string) bool {
	return strings.Contains(strings.ToLower(Collapse(text)), strings.ToLower(Collapse(phrase)))
}

// Whole returns where word stands in text with no letter or digit against it, or -1.
func Whole(text, word string) int {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; word != ""; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		at += from
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(word):])
		if !inWord(before) && !inWord(after) {
			return at
		}
		from = at + 1
	}
	return -1
}

var (
	plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	// "1,234" and "1.234" are each two different numbers, and are read the English way.
	englishNumber     = regexp.MustCompile(`^-?(\d+|[1-9]\d{0,2}([, ']\d{3})+)(\.\d+)?$`)
	continentalNumber = regexp.MustCompile(`^-?(\d+|[1-9]\d{0,2}([. ]\d{3})+),\d+$`)
	// A code is a phone, card or account number, into which a mask puts separators.
	code           = regexp.MustCompile(`^\+?\(?[\pL\d][\pL\d ()/-]*$`)
	codeSeparators = strings.NewReplacer(" ", "", "(", "", ")", "", "-", "", "/", "")
	newlines       = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")
)

// Same reports whether got says what want does. Case and format may differ; content may not.
func Same(want, got string) bool {
	if want == got {
		return true
	}
	want, got = plain(want), plain(got)
	if strings.EqualFold(want, got) {
		return true
	}
	if day, err := time.Parse(time.DateOnly, want); err == nil {
		return sameDay(day, got)
	}
	if plainNumber.MatchString(want) && sameNumber(want, got) {
		return true
	}
	digits := len(want) - len(strings.Map(dropDigit, want))
	return digits >= 6 && len(want)+len(got) < 120 && code.MatchString(want) && code.MatchString(got) &&
		strings.EqualFold(codeSeparators.Replace(want), codeSeparators.Replace(got)) && (cutsWithin(want, got) || cutsWithin(got, want))
}

// cutsWithin reports whether b is separated wherever a is. A mask adds separators or drops them; one that has moved makes 1/11 into 11/1.
func cutsWithin(a, b string) bool {
	cuts := func(text string) (at []int) {
		for i, r := range text {
			if before := codeSeparators.Replace(text[:i]); strings.ContainsRune(" ()/-", r) && before != "" {
				at = append(at, len(before))
			}
		}
		return at
	}
	return !slices.ContainsFunc(cuts(a), func(at int) bool { return !slices.Contains(cuts(b), at) })
}

func plain(text string) string { return strings.TrimSpace(norm.NFC.String(newlines.Replace(text))) }

func dropDigit(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}

func sameNumber(want, got string) bool {
	got = strings.TrimFunc(got, func(r rune) bool { return unicode.Is(unicode.Sc, r) || r == ' ' })
	switch {
	case englishNumber.MatchString(got):
		got = strings.NewReplacer(",", "", " ", "", "'", "").Replace(got)
	case continentalNumber.MatchString(got):
		got = strings.NewReplacer(".", "", " ", "", ",", ".").Replace(got)
	default:
		return false
	}
	a, _ := new(big.Rat).SetString(want)
	b, ok := new(big.Rat).SetString(got)
	return ok && a.Cmp(b) == 0
}

// sameDay takes only the formats that cannot be misread. 03/04/2031 is two different days.
func sameDay(day time.Time, got string) bool {
	for _, layout := range []string{
		"2006/01/02", "20060102", "02.01.2006", "2.1.2006", "2 Jan 2006", "02 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
	} {
		if strings.EqualFold(day.Format(layout), got) {
			return true
		}
	}
	midnight, ok := strings.CutPrefix(got, day.Format(time.DateOnly))
	return ok && strings.Trim(midnight, "T 0:.Z") == ""
}
