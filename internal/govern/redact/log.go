package redact

import (
	"context"
	"fmt"
	"log/slog"
)

// Handler returns a handler that takes personal data out of each record before next sees it.
func Handler(next slog.Handler) slog.Handler { return handler{next} }

type handler struct{ slog.Handler }

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	clean := slog.NewRecord(record.Time, record.Level, Personal(record.Message), record.PC)
	record.Attrs(func(attr slog.Attr) bool {
		clean.AddAttrs(cleanAttr(attr))
		return true
	})
	return h.Handler.Handle(ctx, clean)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(cleanAttrs(attrs))}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }

func cleanAttrs(attrs []slog.Attr) []slog.Attr {
	clean := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		clean[i] = cleanAttr(attr)
	}
	return clean
}

func cleanAttr(attr slog.Attr) slog.Attr {
	switch attr.Value = attr.Value.Resolve(); attr.Value.Kind() {
	case slog.KindGroup:
		attr.Value = slog.GroupValue(cleanAttrs(attr.Value.Group())...)
	case slog.KindString, slog.KindAny:
		text := fmt.Sprintf("%+v", attr.Value.Any())
		if clean := Field(attr.Key, text); clean != text {
			attr.Value = slog.StringValue(clean)
		}
	}
	return attr
}
