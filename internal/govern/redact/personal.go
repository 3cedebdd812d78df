package redact

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func personal(text string) []Span {
	var spans []Span
	for i := 0; i < len(text); i++ {
		var span Span
		switch c := text[i]; {
		case c == '@':
			span = email(text, i)
		case isAlnum(at(text, i-1)):
		case isLetter(c):
			span = iban(text, i)
		case isDigit(c) || c == '+' || c == '(':
			span = number(text, i)
		}
		if span.Mark != "" {
			spans, i = append(spans, span), span.End-1
		}
	}
	return spans
}

var (
	domain = regexp.MustCompile(`^(?:[\pL\d.-]*` + ellipsis + `|(?:[\pL\d][\pL\d-]*\.)+\pL{2,})`)
	// The name of a picture for dense screens, such as logo@2x.png.
	density = regexp.MustCompile(`^\dx\.(?:png|jpe?g|gif|webp|avif|svg)$`)
)

func email(text string, sign int) Span {
	start := sign
	for start > 0 {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._+-'", r) {
			break
		}
		start -= size
	}
	for oneOf(text[start], ".'") {
		start++
	}
	host := domain.FindString(text[sign+1 : min(len(text), sign+256)])
	if start == sign || host == "" || density.MatchString(host) {
		return Span{}
	}
	return Span{start, sign + 1 + len(host), Email}
}

// ibanLengths keeps an order number such as PO12345678901234 from passing by its checksum alone.
var ibanLengths = func() map[string]int {
	lengths := map[string]int{}
	for _, entry := range strings.Fields(`AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27
		DK18 DO28 EE20 EG29 ES24 FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30
		KZ20 LB28 LC32 LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29
		RO24 RS22 RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30`) {
		lengths[entry[:2]], _ = strconv.Atoi(entry[2:])
	}
	return lengths
}()

func iban(text string, start int) Span {
	if !isLetter(at(text, start+1)) || !isDigit(at(text, start+2)) || !isDigit(at(text, start+3)) {
		return Span{}
	}
	length := ibanLengths[strings.ToUpper(text[start:start+2])]
	code, end := make([]byte, 0, 34), start
	for len(code) < length {
		end += gap(text, end, " +-")
		if !isAlnum(at(text, end)) {
			return Span{}
		}
		code, end = append(code, text[end]), end+1
	}
	if length == 0 || isAlnum(at(text, end)) {
		return Span{}
	}
	rest := 0
	for _, c := range append(code[4:], code[:4]...) {
		if isDigit(c) {
			rest = (rest*10 + int(c-'0')) % 97
		} else {
			rest = (rest*100 + int(c|0x20-'a') + 10) % 97
		}
	}
	if rest != 1 {
		return Span{}
	}
	return Span{start, end, IBAN}
}

// gap returns the length of the separator at i: one of the set, or a space or a hyphen that does not break a line.
func gap(text string, i int, set string) int {
	if c := at(text, i); c < utf8.RuneSelf {
		if oneOf(c, set) {
			return 1
		}
		return 0
	}
	if r, size := utf8.DecodeRuneInString(text[i:]); strings.ContainsRune("\u00a0\u2009\u202f\u2011\u2013", r) {
		return size
	}
	return 0
}

// number returns the longest run of digit groups from start that is a card or a phone number.
func number(text string, start int) Span {
	// It is the tail of an id, a version, an address or a fraction.
	if before := at(text, start-1); before == '_' || (before == '-' && isAlnum(at(text, start-2))) || (before == '.' && isDigit(at(text, start-2))) {
		return Span{}
	}
	var found Span
	// The shape has a space for each way to write one, which in a form is a plus.
	shape, digits := make([]byte, 0, 40), make([]byte, 0, 20)
	for i, apart := start, 0; len(digits) < 20 && apart <= 2; {
		c := at(text, i)
		if !isDigit(c) {
			size := gap(text, i, " +-./()")
			if size == 0 {
				break
			}
			if size > 1 || (c == '+' && i > start) {
				c = ' '
			}
			shape, i, apart = append(shape, c), i+size, apart+1
			continue
		}
		shape, digits, i, apart = append(shape, c), append(digits, c), i+1, 0
		if next := at(text, i); len(digits) < 7 || isAlnum(next) || (oneOf(next, "-.:") && isDigit(at(text, i+1))) {
			continue
		}
		if isCard(shape, digits) {
			found = Span{start, i, Card}
		} else if found.Mark != Card && isPhone(text[max(0, start-40):start], shape, len(digits)) {
			found = Span{start, i, Phone}
		}
	}
	return found
}

var cardShape = regexp.MustCompile(`^(?:\d+|\d{4}(?:[ .-]\d{4}){2,3}[ .-]\d{1,4}|\d{4}[ .-]\d{6}[ .-]\d{4,5})$`)

func isCard(shape, digits []byte) bool {
	n, first := len(digits), digits[0]
	issued := (first == '4' && n == 13) || ('3' <= first && first <= '6' && 14 <= n && n <= 19) ||
		(first == '2' && '2' <= digits[1] && digits[1] <= '7' && n == 16)
	if !issued || !cardShape.Match(shape) {
		return false
	}
	sum := 0
	for i, c := range digits {
		d := int(c - '0')
		if (n-i)%2 == 0 {
			d = d*2%10 + d/5
		}
		sum += d
	}
	return sum%10 == 0
}

const phoneWords = `(?:phone|telefon|(?:\b|_)(?:tel|mobile|cell|fax|whatsapp|msisdn))(?:[ _-]?(?:number|nummer|no|nr))?`

var (
	international = regexp.MustCompile(`^(?:\(?\+[1-9]|00[1-9]\d{0,2} )`)
	american      = regexp.MustCompile(`^(?:1[ .-]?)?(?:\([2-9]\d\d\)[ -]?\d{3}[ .-]?|[2-9]\d\d[ .-]\d{3}[ .-])\d{4}$`)
	national      = regexp.MustCompile(`^(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}[ ./-])\d{2,8}(?:[ .-]\d{2,8}){0,3}$`)
	date          = regexp.MustCompile(`^(?:\d\d?[ ./-]\d\d?[ ./-](?:19|20)\d\d|\d\d[./-]\d\d[./-]\d\d |(?:19|20)\d\d[./-]\d\d?[./-]\d\d?)\b`)
	amountOrHost  = regexp.MustCompile(`^\+?[\d ]+\.\d\d?$|^\d{1,3}(?:\.\d{1,3}){3}$`)
	phoneLabel    = regexp.MustCompile(`(?i)` + phoneWords + `(?:[^\pL\d<]|<[^>]*>|value=|\bis\b){0,8}$`)
	recordLabel   = regexp.MustCompile(`(?i)\b(?:order|invoice|ref|reference|tracking|po|sku|id|claim|ticket)(?: ?(?:number|no|nr))?[^\pL\d]{0,4}$`)
	phoneName     = regexp.MustCompile(`(?i)` + phoneWords + `\]?$`)
	barePhone     = regexp.MustCompile(`^[+(]{0,2}(?:\d[ ()./-]{0,2}){7,15}$`)
)

// isPhone goes by how a number is written, and not by whether it is in service.
// Bare digits are more often an order number, so they need a label.
func isPhone(before string, shape []byte, digits int) bool {
	switch {
	case digits > 15 || amountOrHost.Match(shape) || date.Match(shape):
		return false
	case strings.HasSuffix(before, "/") && isDigit(at(before, len(before)-2)) && shape[0] == '0': // the middle of a date
		return false
	case international.Match(shape):
		return digits >= 8
	case american.Match(shape) || (10 <= digits && digits <= 12 && national.Match(shape)):
		return !recordLabel.MatchString(before)
	}
	return phoneLabel.MatchString(before)
}
