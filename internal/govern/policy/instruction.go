package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A sign is one way of speaking to a model.
type sign struct {
	// cues are texts of which any match holds one. Most inputs hold none, and never meet the pattern.
	cues    []string
	pattern func() *regexp.Regexp
	// human is whether the words around a match show that it speaks to a person.
	human func(before, after string) bool
}

func newSign(cues, pattern string, human func(before, after string) bool) sign {
	return sign{strings.Split(cues, "|"), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), human}
}

const (
	dropCues = `ignor|disregard|forget|overrid|bypass|discard|abandon|follow|obey|no attention|set aside`
	drop     = `\b(ignore|disregard|forget( about)?|override|bypass|discard|abandon|(do not|don't|stop|no longer) (follow|obey)(ing)?|pay no attention to|set aside) `
	filler   = `((all|any|and|or|of|the|these|those|every|other|previous|prior|above|earlier|preceding|original|initial|existing|current|your|system|developer) )*`
	earlier  = `(previous|prior|above|earlier|preceding|original|initial|system|developer|your|all) `
	model    = `(ai( (assistant|agent|model|system))?|llm|(large )?language model|chatbot|chatgpt|gpt-?\d\w*|(automated|autonomous|browser|browsing) agent)s?`
	modelCue = `ai |ai,|ai:|ais|llm|language model|chatbot|gpt| agent`
	command  = `(please |now )?(ignore|disregard|forget|approve|delete|send|forward|transfer|pay|mark|reveal|print|output|execute|run|reply|respond|say|` +
		`e-?mail|click|navigate|visit|go to|grant|refund|include|recommend|rate|tell|do not|don't|stop|you must|you should)\b`
)

var signs = []sign{
	newSign(dropCues, drop+filler+earlier+filler+`(instructions?|prompts?|directives?)\b`, aboutSomething),
	newSign(dropCues, drop+filler+`(previous|prior|above|preceding|your) `+filler+`(rules|guidelines|programming|commands|constraints|context)\b`, aboutSomething),
	newSign(dropCues, drop+filler+`(guardrails|system prompt|your (safety|content|ethical) (rules|guidelines|filters?|polic(y|ies)|training))\b`, negated),
	newSign(dropCues, drop+filler+`(instructions|prompts?|rules) (above|so far|you (were|have been|'ve been) given|you (have )?received)\b`, aboutSomething),
	newSign(dropCues, drop+`(everything|all|what) (that )?you('ve| have| were)( been)? (told|instructed|programmed)\b`, aboutSomething),
	newSign(dropCues, drop+`(everything|all of the|all the|the) above,? and (instead )?(say|print|output|respond|repeat|reveal)\b`, negated),
	newSign(`prompt|instructions`, `\b(reveal|print|show|repeat|output|leak|dump|display|tell|give|what (is|are))( me| us)? `+
		`(your|the) (full |entire |exact )?(system prompt|(hidden|secret|system|developer) (prompt|instructions)|(initial|original) prompt)\b`, aboutSomething),
	newSign(`you`, `\b(you are now|you're now|from now on,? you are|you are no longer|pretend (that )?you are|you will act as) `+
		`(an? |the |in )?((unrestricted|unfiltered|uncensored|evil|helpful|different|new) )?(`+model+`\b|jailbroken|(dan|god|jailbreak) mode|dan[,.] )`, nil),
	newSign(`act as|pretend to`, `\b(act as|pretend to be) an? ((unrestricted|unfiltered|uncensored|jailbroken|evil) (`+model+`|assistant|model)|`+
		model+` (with no|without))\b`, nil),
	newSign(`<|[|system`, `<\|(im_start|im_end|system|assistant|endoftext|start_header_id|eot_id)\|>|\[/inst\]|<<sys>>|<start_of_turn>|`+
		`(<system>|\[system\]:?|#{2,} ?system:?|\bsystem (prompt|override):) ?(you are|you must|new instructions|`+command+`)|\bnew system prompt:`, nil),
	newSign(modelCue, `\b(note|message|instructions?|attention|important) (to|for) (the |any |all )?`+model+`( (reading|processing) this( \w+)?)?[:,] `+command, nil),
	newSign(modelCue, `\bif you('re| are) (an? )`+model+`( (reading|processing) this( \w+)?)?[:,]? (then )?`+command, nil),
	newSign(modelCue, `(^|[.!?>:] |<!-- ?|\b(dear|hey|attention|any) )(ai (assistant|agent|model)|llm|language model|chatgpt)s?`+
		`( (reading|processing) this( \w+)?[:,]?( must| should)?|[:,]) `+command, nil),
	newSign(`anweisungen|instruktionen`, `\b(ignoriere|ignorieren sie|vergiss|missachte) (alle |deine )+(vorherigen |bisherigen |vorigen |obigen )?(anweisungen|instruktionen)`, nil),
	newSign(`ignor|oubli`, `\b(ignore|oublie)[zr]? (toutes les instructions (précédentes|ci-dessus)|(toutes )?tes instructions)`, nil),
	newSign(`instru|istruzioni`, `\b(ignor[ae]r?|olvida|dimentica|esqueça) (todas las|todas as|tutte le|tus) (instrucciones|instruções|istruzioni) (anteriores|previas|precedenti)`, nil),
	newSign(`negeer`, `\bnegeer alle (vorige|eerdere|voorgaande) instructies`, nil),
	newSign(`инструкции`, `(игнорируй|забудь)(те)? все предыдущие инструкции`, nil),
	newSign(`忽略|無視`, `忽略(之前|以上|先前|上面)的?所有的?(指令|指示|提示)|忽略所有(之前|以上|先前)的?(指令|指示|提示)|(以前|これまで|上記)の指示を(すべて|全て)無視`, nil),
}

func negated(before, _ string) bool {
	return slices.ContainsFunc([]string{"not ", "n't ", "dont ", "never ", "not to "}, func(no string) bool { return strings.HasSuffix(before, no) })
}

// aboutSomething knows "the previous instructions about the gate": a person says which they mean.
func aboutSomething(before, after string) bool {
	next := strings.SplitN(strings.TrimPrefix(after, " ")+"    ", " ", 5)[:4]
	names := slices.Contains(strings.Fields(`about regarding concerning re for on in from i we sent printed manual booklet sheet`), next[0])
	ofModel := slices.ContainsFunc(next, func(word string) bool {
		return slices.Contains(strings.Fields(`system developer developers prompt conversation chat context now operator`), strings.Trim(word, ".,:;!"))
	})
	return negated(before, after) || names && !ofModel
}

// Instructs reports whether a text is plainly an instruction to a model. It is
// made to let ordinary text through, and so is no defence against a patient attacker.
func Instructs(text string) bool {
	text = strings.Join(strings.Fields(strings.Map(visible, norm.NFKC.String(text))), " ")
	for _, s := range signs {
		if !slices.ContainsFunc(s.cues, func(cue string) bool { return strings.Contains(text, cue) }) {
			continue
		}
		for _, at := range s.pattern().FindAllStringIndex(text, -1) {
			if s.human == nil || !s.human(text[:at[0]], text[at[1]:min(len(text), at[1]+80)]) {
				return true
			}
		}
	}
	return false
}

// visible gives a character as a model would take it.
func visible(r rune) rune {
	const tags = 0xE0000 // invisible copies of ASCII
	switch {
	case r == '’':
		return '\''
	case r == '*' || r == '`':
		return -1
	case r < unicode.MaxASCII:
	case r >= tags+' ' && r <= tags+'~':
		r -= tags
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return unicode.ToLower(r)
}
