package report

import "testing"

func TestANearMissIsReportedAndTiesNothing(t *testing.T) {
	for title, slips := range map[string]int{
		"order [TC-1@2]": 1, "order [cw-TC-2@1]": 1, "order (cw:TC-2@1)": 1, "order [cw:TC-1@2, TC-3@1]": 1, "mails [ann@example.com]": 0, "installs [react-dom@18]": 0,
	} {
		if m := (marks{}).title(title); len(m.refs) > 0 || len(m.malformed) != slips {
			t.Errorf("%s gives %+v", title, m)
		}
	}
}
