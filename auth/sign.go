package auth

import (
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// minSecretBytes is the size of an HS256 digest. A shorter secret can be guessed from one token.
const minSecretBytes = 32

// Sign returns an HS256 token for subject that lasts ttl.
func Sign(secret, subject string, role Role, ttl time.Duration) (string, error) {
	if err := errors.Join(checkSecret(secret), checkSubject(subject)); err != nil {
		return "", err
	}
	now := time.Now()
	claims := jwt.MapClaims{"sub": subject, "iat": now.Unix(), "exp": now.Add(ttl).Unix()}
	if role != Owner {
		claims[ownRolesClaim] = []string{rolePrefix + role.String()}
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
}

func checkSecret(secret string) error {
	if len(secret) < minSecretBytes {
		return fmt.Errorf("the JWT secret has %d bytes and needs at least %d: make one with `openssl rand -hex 32`", len(secret), minSecretBytes)
	}
	return nil
}
