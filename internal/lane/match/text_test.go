package match

import (
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func TestSame(t *testing.T) {
	for _, tc := range []struct {
		want, got string
		same      bool
	}{
		{"Cobalt Labs", " COBALT labs ", true},
		{"Zoë", "Zoe\u0308", true},
		{"a\nb", "a\r\nb", true},
		{"1234.5", "$1,234.50", true},
		{"1234.5", "1.234,50 €", true},
		{"2031-03-04", "4 March 2031", true},
		{"2031-03-04", "04.03.2031", true},
		{"2031-03-04", "2031-03-04T00:00:00.000Z", true},
		{"5550100199", "(555) 010-0199", true},

		{"Zoë", "Zoe", false},
		{"Ann Lee", "Ann Leeds", false},
		{"a\nb", "a b", false},
		{"a", "", false},
		{"", "0", false},
		{"007", "7", false},
		{"12", "-12", false},
		{"-1234567", "1234567", false},
		{"12.5", "125", false},
		{"12345.67", "1234567", false},
		{"1234", "1.234", false},
		{"10", "1e1", false},
		{"12", "12 kg", false},
		{"9007199254740993", "9007199254740992", false},
		{"2031-03-04", "03/04/2031", false},
		{"2031-03-04", "2031-03-03T23:00:00Z", false},
		{"2031-03-04", "2031-03-04T10:00:00Z", false},
		{"+445550100", "445550100", false},
		// A mask adds or drops separators. One that has moved makes another day, or another range.
		{"1/11/2031", "11/1/2031", false},
		{"100-2000", "1002-000", false},
	} {
		if got := Same(tc.want, tc.got); got != tc.same {
			t.Errorf("Same(%q, %q) = %t", tc.want, tc.got, got)
		}
	}
}

func TestTextThatLosesOrGainsIsNeverSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []rune(rapid.StringMatching(`[a-zé請1-9]([a-zé請0-9 /-]{0,20}[a-zé請1-9])?`).Draw(t, "text"))
		at := rapid.IntRange(0, len(text)-1).Draw(t, "at")
		for _, other := range []string{
			string(text[:at]),
			string(text) + rapid.StringMatching(`[a-z0-9]`).Draw(t, "tail"),
			string(text[:at]) + "Ж" + string(text[at+1:]),
		} {
			if Same(string(text), other) {
				t.Fatalf("Same(%q, %q)", string(text), other)
			}
		}
	})
}

func TestNumbersAreSameOnlyIfEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Int64Range(-1e12, 1e12).Draw(t, "number")
		other := rapid.SampledFrom([]int64{number, -number, number + 1, number * 10, number / 10}).Draw(t, "other")
		got := strconv.FormatInt(other, 10) + rapid.SampledFrom([]string{"", ".00", ",00", " €"}).Draw(t, "suffix")
		if Same(strconv.FormatInt(number, 10), got) != (number == other) {
			t.Fatalf("Same(%d, %q) = %t", number, got, number != other)
		}
	})
}

func TestWhole(t *testing.T) {
	for _, tc := range []struct {
		text, word string
		at         int
	}{
		{"Ann Leeds, Ann Lee", "Ann Lee", 11},
		{"/orders/142", "42", -1},
		{"/orders/42/edit", "42", 8},
		{"Zoë", "Zo", -1},
		{"anything", "", -1},
	} {
		if got := Whole(tc.text, tc.word); got != tc.at {
			t.Errorf("Whole(%q, %q) = %d; want %d", tc.text, tc.word, got, tc.at)
		}
	}
}
