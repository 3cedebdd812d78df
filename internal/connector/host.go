package connector

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

var (
	hostForm     = regexp.MustCompile(`^([a-z0-9_][a-z0-9_.-]{0,252}|\[[0-9a-f:.]+\])(:[0-9]{1,5})?$`)
	defaultPorts = map[string]string{"http": ":80", "https": ":443"}
)

// ParseURL reads the address of a site, and spells its host as a browser
// reports it: in lower-case ASCII, without the scheme's own port. An error never
// repeats the address, which may hold a password.
func ParseURL(text string) (*url.URL, error) {
	scheme, _, _ := strings.Cut(strings.ToLower(text), "://")
	if defaultPorts[scheme] == "" {
		return nil, errors.New("must start with http:// or https://")
	}
	address, err := url.Parse(text)
	if err != nil {
		return nil, errors.New("is not a valid address: check its host, its port and each % sign")
	}
	if address.User != nil {
		return nil, errors.New("must not hold a user name or a password: keep them in an account")
	}
	host, err := ParseHost(address.Host)
	if err != nil {
		return nil, errors.New("has no valid host and port")
	}
	address.Host = strings.TrimSuffix(host, defaultPorts[scheme])
	return address, nil
}

// ParseHost reads a host with an optional port, and spells it in lower-case ASCII.
func ParseHost(text string) (string, error) {
	if address, err := url.Parse(text); err == nil && address.Host != "" {
		return "", fmt.Errorf("is a URL: write only its host, %s", Quote(address.Host))
	}
	host, err := idna.Punycode.ToASCII(strings.ToLower(text))
	parts := hostForm.FindStringSubmatch(host)
	if err != nil || parts == nil {
		return "", errors.New("is not a host such as example.com or example.com:8443")
	}
	if port, err := strconv.Atoi(strings.TrimPrefix(parts[2], ":")); err == nil && (port < 1 || port > 65535) {
		return "", errors.New("has a port that is not between 1 and 65535")
	}
	return host, nil
}
