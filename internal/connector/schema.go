package connector

// A Schema is the part of JSON Schema that describes inputs and outputs.
type Schema struct {
	Type        string `json:"type"` // string, integer, number, boolean, array or object
	Format      string `json:"format,omitempty"`
	Description string `json:"description,omitempty"`
	// Examples are options that the site offered. They are not a closed set.
	Examples             []any              `json:"examples,omitempty"`
	Default              any                `json:"default,omitempty"`
	MaxLength            int                `json:"maxLength,omitempty"`
	Items                *Schema            `json:"items,omitempty"`
	Properties           map[string]*Schema `json:"properties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	AdditionalProperties *bool              `json:"additionalProperties,omitempty"`
}
