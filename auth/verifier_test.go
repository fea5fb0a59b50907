package auth

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const secret = "0123456789abcdef0123456789abcdef"

func newVerifier(t *testing.T, config Config) *Verifier {
	t.Helper()
	verifier, err := NewVerifier(t.Context(), config)
	require.NoError(t, err)
	return verifier
}

func signed(t *testing.T, method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	t.Helper()
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	require.NoError(t, err)
	return token
}

func in(d time.Duration) int64 { return time.Now().Add(d).Unix() }

func TestSignedTokensComeBackAsTheirCaller(t *testing.T) {
	verifier := newVerifier(t, Config{Secret: secret})
	rapid.Check(t, func(t *rapid.T) {
		subject := rapid.StringMatching(`[\pL\pN\pP |½😀]{1,60}`).Draw(t, "subject")
		role := Role(rapid.IntRange(int(Owner), int(Admin)).Draw(t, "role"))

		token, err := Sign(secret, subject, role, time.Hour)
		require.NoError(t, err)
		caller, err := verifier.Verify(t.Context(), token)

		require.NoError(t, err)
		assert.Equal(t, subject, caller.Subject)
		assert.Equal(t, role, caller.Role)
		assert.WithinDuration(t, time.Now().Add(time.Hour), caller.Expires, time.Minute)
	})
}

func TestBadTokensAreRefusedWithTheirCause(t *testing.T) {
	verifier := newVerifier(t, Config{Secret: secret})
	good := jwt.MapClaims{"sub": "budi", "exp": in(time.Hour)}
	with := func(claims jwt.MapClaims) string { return signed(t, jwt.SigningMethodHS256, []byte(secret), claims) }
	of := func(subject any) string { return with(jwt.MapClaims{"sub": subject, "exp": in(time.Hour)}) }

	for name, c := range map[string]struct{ token, cause string }{
		"not a token":       {"hello", "malformed"},
		"alg none":          {signed(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, good), "signing method none"},
		"another algorithm": {signed(t, jwt.SigningMethodHS512, []byte(secret), good), "signing method HS512"},
		"another secret":    {signed(t, jwt.SigningMethodHS256, []byte(secret+"!"), good), "signature is invalid"},
		"no exp":            {with(jwt.MapClaims{"sub": "budi"}), "exp"},
		"exp of zero":       {with(jwt.MapClaims{"sub": "budi", "exp": 0}), "exp"},
		"just expired":      {with(jwt.MapClaims{"sub": "budi", "exp": in(-time.Second)}), "expired"},
		"not valid yet":     {with(jwt.MapClaims{"sub": "budi", "exp": in(2 * time.Hour), "nbf": in(time.Hour)}), "not valid yet"},
		"no sub":            {with(jwt.MapClaims{"exp": in(time.Hour)}), "1 to 255 bytes"},
		"empty sub":         {of(""), "1 to 255 bytes"},
		"numeric sub":       {of(7), "1 to 255 bytes"},
		"long sub":          {of(strings.Repeat("é", 128)), "1 to 255 bytes"},
		"NUL in sub":        {of("a\x00b"), "control characters"},
		"invalid UTF-8 sub": {of("a\xff"), "valid UTF-8"},
	} {
		caller, err := verifier.Verify(t.Context(), c.token)
		assert.ErrorContains(t, err, c.cause, name)
		assert.True(t, caller.Anonymous(), name)
	}
}

func TestARememberedTokenStillExpires(t *testing.T) {
	verifier := newVerifier(t, Config{Secret: secret})
	token, err := Sign(secret, "budi", Owner, time.Hour)
	require.NoError(t, err)
	caller, err := verifier.Verify(t.Context(), token)
	require.NoError(t, err)

	verifier.now = func() time.Time { return caller.Expires }
	_, err = verifier.Verify(t.Context(), token)

	assert.ErrorIs(t, err, jwt.ErrTokenExpired)
}

func TestTheStrongestKnownRoleCounts(t *testing.T) {
	assert.Equal(t, Write, strongestRole([]any{"dompet:read", 7, map[string]any{}, "dompet:write"}))
	assert.Equal(t, Admin, strongestRole("openid dompet:admin dompet:read"))
	assert.Equal(t, Owner, strongestRole([]any{"admin", "DOMPET:ADMIN", "team dompet:admin"}))
	assert.Equal(t, Owner, strongestRole(map[string]any{"dompet:admin": true}))
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	for cause, config := range map[string]Config{
		"no way to check tokens": {},
		"at least 32":            {Secret: "short"},
		"DOMPET_JWT_AUDIENCE":    {JWKSURL: "unused", Issuer: "issuer"},
		"DOMPET_JWT_ISSUER":      {JWKSURL: "unused", Audience: "audience"},
		"need DOMPET_JWKS_URL":   {Secret: secret, Audience: "audience"},
	} {
		_, err := NewVerifier(t.Context(), config)
		assert.ErrorContains(t, err, cause)
	}
}
