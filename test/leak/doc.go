// Package leak plants secrets and personal data in a site that echoes them, takes
// a real server through every kind of answer, and then looks for them everywhere.
package leak
