// Package crash tests the real program against what can cut a call short: a
// killed server, a killed browser and a caller who hangs up. It also tests how the
// unknown runs are settled. It runs on Linux, since it finds processes through /proc.
//
// CLICKWRIGHT_CRASH_KILLS sets how often the server is killed, and
// CLICKWRIGHT_CRASH_SEED where the kills are aimed. For hundreds, give go test -timeout 0.
package crash
