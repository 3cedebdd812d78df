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
func Walk(value any, edit func(key, text string) string) any { return walk("", value, edit) }

func walk(key string, value any, edit func(key, text string) string) any {
	switch value := value.(type) {
	case nil, bool:
		return value
	case string:
		return edit(key, value)
	case json.Number:
		if edited := edit(key, value.String()); edited != value.String() {
			return edited
		}
		return value
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = walk(key, item, edit)
		}
		return items
	case map[string]any:
		if value == nil {
			return value
		}
		members := make(map[string]any, len(value))
		for name, member := range value {
			members[name] = walk(name, member, edit)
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
		return edit(key, fmt.Sprint(value))
	}
	return walk(key, plain, edit)
}

// Field is [Personal] for a value whose name is known, which may say that bare digits are a phone number.
func Field(name, value string) string {
	if phoneName.MatchString(name) && barePhone.MatchString(strings.TrimSpace(value)) && !date.MatchString(value) {
		return Phone
	}
	return Personal(value)
}
