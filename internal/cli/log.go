package cli

import (
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/clickwright/clickwright/internal/govern/redact"
)

const (
	logVariable      = "CLICKWRIGHT_LOG"
	logLevelVariable = "CLICKWRIGHT_LOG_LEVEL"
)

var logLevels = map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}

// newLog returns the log, at that level unless the environment names another.
func newLog(level slog.Level) *slog.Logger { return logTo(os.Stderr, level) }

func logTo(w io.Writer, level slog.Level) *slog.Logger {
	setting := func(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(name))) }
	format, levelName := setting(logVariable), setting(logLevelVariable)
	named, known := logLevels[levelName]
	if known {
		level = named
	}
	options := &slog.HandlerOptions{Level: level}
	var handler slog.Handler = slog.NewTextHandler(w, options)
	if format == "json" {
		handler = slog.NewJSONHandler(w, options)
	}
	log := slog.New(redact.Handler(handler))
	// These are errors so that every level shows them.
	if format != "" && format != "json" && format != "text" {
		log.Error(logVariable+" must be text or json, and is ignored", "value", format)
	}
	if levelName != "" && !known {
		log.Error(logLevelVariable+" must be debug, info, warn or error, and is ignored", "value", levelName)
	}
	return log
}
