package policy

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// plainMoney also counts at the end of a longer word, as in unitprice or Gesamtbetrag.
	plainMoney = strings.Fields(`amount total price betrag preis summe montant prix importe precio importo prezzo bedrag prijs`)
	otherMoney = strings.Fields(`amt cost sum fee charge payment payout balance budget salary wage refund deposit fare premium
		donation discount spend tip tax vat rent valor kosten`)
	// notMoney, after one of those, makes the name that of something else: cost_center, total_pages.
	notMoney = strings.Fields(`id no nr num number code ref reference key token date day month year time at on center centre method type
		kind category class status term plan list name note reason description comment memo text label title account card iban currency
		count quantity qty page item row unit weight hour minute km mile distance point percent pct url email phone address zip`)
)

// words splits a name at its separators, its digits and its changes of case, and lowers it.
func words(name string) []string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if !unicode.IsLetter(r) {
			r = ' '
		} else if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
}

func among(list []string, word string) bool {
	return slices.Contains(list, word) || slices.Contains(list, strings.TrimSuffix(word, "s"))
}

func isPlainMoney(word string) bool {
	return slices.ContainsFunc(plainMoney, func(money string) bool {
		return strings.HasSuffix(word, money) || strings.HasSuffix(strings.TrimSuffix(word, "s"), money)
	})
}

// amountScale returns what one unit of an input of that name is worth, or 0 if it is no amount.
func amountScale(name string) (scale float64) {
	for _, word := range words(name) {
		switch {
		case isPlainMoney(word) || among(otherMoney, word):
			scale = 1
		case word == "per" || word == "for" || word == "with" || word == "incl": // price_per_unit
			return scale
		case word == "cents" || word == "pence":
			scale /= 100
		case among(notMoney, word):
			scale = 0
		}
	}
	return scale
}

// labelScale is stricter, as a label is a phrase: "Reason for the refund" holds no amount.
func labelScale(label string) float64 {
	if all := words(label); len(all) > 5 || !slices.ContainsFunc(all, isPlainMoney) {
		return 0
	}
	return amountScale(label)
}

var figure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d+(?:(?:[.,'’_]|, | )\d+)*)(e\+?\d+)?(?: ?(k|m|mm|mn|mio|bn|b|hundred|thousand|lakh|crore|million|billion)s?\b| ?(万))?` +
		`|\b(thousand|lakh|crore|million|billion)`)
})

var multiples = map[string]float64{
	"hundred": 1e2, "k": 1e3, "thousand": 1e3, "万": 1e4, "lakh": 1e5, "m": 1e6, "mm": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6,
	"crore": 1e7, "b": 1e9, "bn": 1e9, "billion": 1e9,
}

// ReadAmount returns the size of the largest figure in a text, whatever its sign,
// currency and separators. Where a site could read it in two ways, as 1.250, it is the larger.
func ReadAmount(text string) (largest float64) {
	text = strings.Map(plainFigure, norm.NFKC.String(text))
	for _, found := range figure().FindAllStringSubmatch(text, -1) {
		multiple := multiples[found[3]+found[4]+found[5]]
		amount := 1.0
		if found[1] != "" {
			amount, _ = strconv.ParseFloat(decimal(found[1])+found[2], 64) // infinite where it is too large
		}
		largest = max(largest, amount*max(1, multiple))
	}
	return largest
}

// decimal takes the last point or comma for the decimal one, unless it could mark thousands.
func decimal(figure string) string {
	digits := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, text)
	}
	at := strings.LastIndexAny(figure, ".,")
	if at < 0 {
		return digits(figure)
	}
	before, whole, fraction := figure[:at], digits(figure[:at]), digits(figure[at:])
	repeated := strings.IndexByte(before, figure[at]) >= 0
	if repeated || len(fraction) == 3 && !strings.ContainsAny(before, ".,") && strings.Trim(whole, "0") != "" {
		return whole + fraction
	}
	return whole + "." + fraction
}

// plainFigure lowers a letter, drops what is invisible, and gives any script's digits as ASCII.
func plainFigure(r rune) rune {
	switch {
	case r < unicode.MaxASCII:
	case r == '٫':
		return '.'
	case r == '٬':
		return ','
	case unicode.Is(unicode.Cf, r):
		return -1
	case unicode.IsDigit(r):
		// Unicode keeps each script's digits together, from its zero.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return unicode.ToLower(r)
}
