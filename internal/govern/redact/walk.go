package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Walk returns a copy of a value as JSON has it, with each text and number
// passed through edit. The key is the name of the nearest member that holds it.
// A number that edit changes becomes a text.
func Walk(value any, edit func(key, text string) string) any {
	return walker{edit: edit}.walk("", value)
}

// Texts is [Walk] for a value that has to keep its types. It leaves numbers alone.
func Texts(value any, edit func(key, text string) string) any {
	return walker{edit: edit, texts: true}.walk("", value)
}

type walker struct {
	edit  func(key, text string) string
	texts bool
}

func (w walker) walk(key string, value any) any {
	switch value := value.(type) {
	case nil, bool:
		return value
	case string:
		return w.edit(key, value)
	case json.Number:
		if text := value.String(); !w.texts && w.edit(key, text) != text {
			return w.edit(key, text)
		}
		return value
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = w.walk(key, item)
		}
		return items
	case map[string]any:
		if value == nil {
			return value
		}
		members := make(map[string]any, len(value))
		for name, member := range value {
			members[name] = w.walk(name, member)
		}
		return members
	}
	var plain any
	encoded, err := json.Marshal(value)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		err = decoder.Decode(&plain)
	}
	if err != nil {
		return w.edit(key, fmt.Sprint(value))
	}
	return w.walk(key, plain)
}

// Field is [Personal] for a value whose name is known, which may say that bare digits are a phone number.
func Field(name, value string) string {
	if phoneName.MatchString(name) && barePhone.MatchString(strings.TrimSpace(value)) && !date.MatchString(value) {
		return Phone
	}
	return Personal(value)
}
