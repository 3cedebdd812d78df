package run

// Test is the kind of a run that writes or runs a Playwright test.
const Test Kind = "test"

// TestFile is the artifact that holds the code of a [Trial].
const TestFile = "test.spec.ts"

// A Trial is what the Playwright runner made of one test file.
type Trial struct {
	SHA256 string `json:"sha256" doc:"The digest of the exact code that ran, in hexadecimal."`
	URL    string `json:"url" doc:"The application under test."`
	Passed bool   `json:"passed" doc:"At least one test ran, and each passed at its first try."`
	Writes int    `json:"writes" doc:"How many writes left for the site."`
}
