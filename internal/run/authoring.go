package run

// A Verdict is how the writing of a test ended.
type Verdict string

// The verdicts.
const (
	Proven     Verdict = "passed"
	Faulted    Verdict = "application_wrong"
	Unfinished Verdict = "unfinished"
)

// Authoring is the account of a test that a model wrote.
type Authoring struct {
	Goal      string   `json:"goal" doc:"What it was to test."`
	Verdict   Verdict  `json:"verdict" enum:"passed,application_wrong,unfinished" doc:"Only the runner gives passed. application_wrong is the model's reading of a run that failed."`
	Tries     int      `json:"tries" doc:"How many versions ran. The code is the last of them."`
	Writes    int      `json:"writes" doc:"How many writes left for the site, in all tries together."`
	Corrected []string `json:"corrected,omitempty" doc:"Checks that the sentence did not ask for, and that were changed or left out after they had run."`
}
