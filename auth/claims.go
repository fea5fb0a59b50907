package auth

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/golang-jwt/jwt/v5"
)

const (
	maxSubjectBytes = 255
	rolePrefix      = "dompet:"
	ownRolesClaim   = "roles"
)

// ParseRole returns the role that String spells as name.
func ParseRole(name string) (Role, bool) {
	for role := Owner; role <= Admin; role++ {
		if role.String() == name {
			return role, true
		}
	}
	return Owner, false
}

// callerIn reads the caller out of claims whose signature is good.
func callerIn(claims jwt.MapClaims, rolesClaim string) (Caller, error) {
	subject, _ := claims["sub"].(string)
	if err := checkSubject(subject); err != nil {
		return Caller{}, err
	}
	expires, err := claims.GetExpirationTime()
	if err != nil {
		return Caller{}, err
	}
	caller := Caller{Subject: subject, Expires: expires.Time}
	if rolesClaim != "" {
		caller.Role = strongestRole(claimAt(claims, rolesClaim))
	}
	return caller, nil
}

func checkSubject(subject string) error {
	if subject == "" || len(subject) > maxSubjectBytes {
		return fmt.Errorf("the subject (sub) must be a string of 1 to %d bytes", maxSubjectBytes)
	}
	// JSON decoding turns every invalid byte into RuneError, which would give two subjects one wallet.
	if strings.ContainsFunc(subject, func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) }) {
		return errors.New("the subject (sub) must be valid UTF-8 with no control characters")
	}
	return nil
}

// claimAt follows a dotted path. Names may hold dots themselves, as "https://example.com/roles" does.
func claimAt(claims map[string]any, path string) any {
	if value, ok := claims[path]; ok {
		return value
	}
	for i, r := range path {
		if r != '.' {
			continue
		}
		if inner, ok := claims[path[:i]].(map[string]any); ok {
			return claimAt(inner, path[i+1:])
		}
	}
	return nil
}

// strongestRole reads a list of names, or one string of them with spaces between.
func strongestRole(claim any) Role {
	names, _ := claim.([]any)
	if text, ok := claim.(string); ok {
		for name := range strings.FieldsSeq(text) {
			names = append(names, name)
		}
	}
	for role := Admin; role > Owner; role-- {
		if slices.Contains(names, any(rolePrefix+role.String())) {
			return role
		}
	}
	return Owner
}

// checkAudience also knows Cognito, whose access tokens name their audience in client_id.
func checkAudience(claims jwt.MapClaims, audience string) error {
	use, cognito := claims["token_use"]
	if cognito && use != "access" {
		return errors.New("token is not an access token")
	}
	audiences, _ := claims.GetAudience()
	if slices.Contains(audiences, audience) || cognito && len(audiences) == 0 && claims["client_id"] == audience {
		return nil
	}
	return jwt.ErrTokenInvalidAudience
}
