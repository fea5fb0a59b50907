package server

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/rs/cors"
)

var originPattern = regexp.MustCompile(`^(\*|[a-z][a-z0-9+.-]*://(\*\.)?[^/?#*@\s]+)$`)

// originPolicy returns the one policy for CORS and WebSockets, or nil if there are no origins: rs/cors would allow all.
func originPolicy(origins []string) (*cors.Cors, error) {
	var allowed []string
	for _, origin := range origins {
		// An address bar adds the slash, and a browser's Origin header never has it.
		origin = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(origin)), "/")
		if origin == "" {
			continue
		}
		if !originPattern.MatchString(origin) {
			return nil, fmt.Errorf("the allowed origin %q must be a scheme and a host, such as https://app.example.com or https://*.example.com", origin)
		}
		allowed = append(allowed, origin)
	}
	if len(allowed) == 0 {
		return nil, nil
	}
	return cors.New(cors.Options{
		AllowedOrigins: allowed,
		AllowedMethods: []string{http.MethodGet, http.MethodPost},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"Retry-After", requestIDHeader, "Content-Disposition"},
		MaxAge:         7200,
	}), nil
}
