package connector

import "github.com/Masterminds/semver/v3"

// A Level is the part of a version that a change raises.
type Level string

// The levels.
const (
	// Patch keeps what a caller sends and gets.
	Patch Level = "patch"
	// Minor offers a caller more, and breaks none.
	Minor Level = "minor"
	// Major may break a caller.
	Major Level = "major"
)

// Bump returns the largest level among the changes from active to next. With no
// change it is [Patch], and with no active version to compare it is [Major].
func Bump(active, next *Connector) Level {
	level := Patch
	for _, change := range Diff(active, next) {
		if change.Level == Major {
			return Major
		}
		if change.Level == Minor {
			level = Minor
		}
	}
	return level
}

// NextVersion returns the version under which to publish next. It counts on
// from the highest so far, which after a rollback is not the active one, so no
// number is used twice. Where highest is empty, the version is 1.0.0.
func NextVersion(highest string, active, next *Connector) string {
	version, err := semver.NewVersion(highest)
	if err != nil {
		return "1.0.0"
	}
	switch Bump(active, next) {
	case Major:
		return version.IncMajor().String()
	case Minor:
		return version.IncMinor().String()
	default:
		return version.IncPatch().String()
	}
}
