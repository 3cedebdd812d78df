package run

// Analyse is the kind of a run in which a model reads a requirement or a failure, and reaches no site.
const Analyse Kind = "analysis"

// The causes of a test's failure.
const (
	InApplication = "application"
	InTest        = "test"
	InEnvironment = "environment"
	// Unclear is for evidence that fits several.
	Unclear = "unclear"
)

// An Analysis is a model's opinion, and the drafts that it led to. Each quotation has been found in what the model was shown.
type Analysis struct {
	Of        string   `json:"of" doc:"The requirement, the case or the run."`
	Flaws     []Flaw   `json:"flaws,omitzero" doc:"What a review found. It is empty where it found nothing."`
	Drafts    []string `json:"drafts,omitempty" doc:"The keys of the drafts that were stored."`
	Uncovered []string `json:"uncovered,omitempty" doc:"The criteria for which the model names no case."`
	Cause     string   `json:"cause,omitempty" enum:"application,test,environment,unclear"`
	Reason    string   `json:"reason,omitempty"`
	Evidence  []string `json:"evidence,omitempty" doc:"Quotations from the run."`
	Next      string   `json:"next,omitempty" doc:"What the model would do about it."`
}

// A Flaw is one thing that is wrong with a requirement.
type Flaw struct {
	Kind       string `json:"kind" enum:"ambiguous,untestable,missing_criteria,contradictory" jsonschema:"ambiguous, untestable, missing_criteria or contradictory"`
	Quote      string `json:"quote" jsonschema:"the few words that it concerns, exactly as the requirement has them"`
	Problem    string `json:"problem" jsonschema:"what two testers could disagree on, in a sentence"`
	Suggestion string `json:"suggestion" jsonschema:"better wording, or the question that its author has to answer"`
}
