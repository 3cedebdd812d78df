// Package decide holds what only a person may do: approve or deny a held call,
// settle a write whose result is unknown, and review a draft of the chain.
//
// It says who may decide, and package app carries the decision out. A door that
// serves a model never imports it.
package decide
