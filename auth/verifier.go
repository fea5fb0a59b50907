package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	cachedTokens = 50_000
	// clockSkew lets in a token from an issuer whose clock runs ahead. Expiry gets no such grace.
	clockSkew = time.Minute
)

// Config names the tokens to trust: those signed with Secret, those of the provider at JWKSURL, or both.
type Config struct {
	Secret string

	JWKSURL  string
	Issuer   string
	Audience string
	// RolesClaim is the dotted path of a provider token's roles. Empty: none of its tokens has a role.
	RolesClaim string
}

func (c Config) check() error {
	switch {
	case c.Secret == "" && c.JWKSURL == "":
		return errors.New("no way to check tokens: set DOMPET_JWT_SECRET or DOMPET_JWKS_URL, or try `dompet serve --dev`")
	case c.JWKSURL != "" && (c.Issuer == "" || c.Audience == ""):
		return errors.New("DOMPET_JWKS_URL needs DOMPET_JWT_ISSUER and DOMPET_JWT_AUDIENCE, or tokens meant for other apps would pass")
	case c.JWKSURL == "" && c.Issuer+c.Audience+c.RolesClaim != "":
		return errors.New("DOMPET_JWT_ISSUER, DOMPET_JWT_AUDIENCE and DOMPET_JWT_ROLES_CLAIM describe a provider, and need DOMPET_JWKS_URL")
	case c.Secret != "":
		return checkSecret(c.Secret)
	}
	return nil
}

// Verifier checks tokens, and remembers the good ones so that each signature is checked once.
type Verifier struct {
	config   Config
	parser   *jwt.Parser
	provider *provider // nil without a JWKS URL
	verified *lru.Cache[[sha256.Size]byte, verdict]
	now      func() time.Time
}

// verdict stands only while the keys that it was reached under are current.
type verdict struct {
	caller Caller
	keys   *keySet
}

// NewVerifier returns a Verifier that follows its provider's keys until ctx ends.
func NewVerifier(ctx context.Context, config Config) (*Verifier, error) {
	err := config.check()
	if err != nil {
		return nil, err
	}
	v := &Verifier{config: config, now: time.Now}
	var algorithms []string
	if config.Secret != "" {
		algorithms = append(algorithms, "HS256")
	}
	if config.JWKSURL != "" {
		algorithms = append(algorithms, "RS256", "ES256", "EdDSA")
		if v.provider, err = followProvider(ctx, config.JWKSURL); err != nil {
			return nil, err
		}
	}
	v.parser = jwt.NewParser(jwt.WithValidMethods(algorithms), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew))
	v.verified, err = lru.New[[sha256.Size]byte, verdict](cachedTokens)
	return v, err
}

// Verify returns the caller that token stands for. Its error is safe to show to whoever sent the token.
func (v *Verifier) Verify(ctx context.Context, token string) (Caller, error) {
	var keys *keySet
	if v.provider != nil {
		keys = v.provider.keys.Load()
	}
	digest := sha256.Sum256([]byte(token))
	known, ok := v.verified.Get(digest)
	if !ok || known.keys != keys {
		caller, err := v.parse(ctx, token)
		if err != nil {
			return Caller{}, err
		}
		known = verdict{caller, keys}
		v.verified.Add(digest, known)
	}
	if !v.now().Before(known.caller.Expires) {
		return Caller{}, jwt.ErrTokenExpired
	}
	return known.caller, nil
}

func (v *Verifier) parse(ctx context.Context, text string) (Caller, error) {
	claims := jwt.MapClaims{}
	token, err := v.parser.ParseWithClaims(text, claims, func(token *jwt.Token) (any, error) {
		if token.Method == jwt.SigningMethodHS256 {
			return []byte(v.config.Secret), nil
		}
		return v.provider.keyFor(ctx, token)
	})
	if err != nil {
		return Caller{}, err
	}
	if token.Method == jwt.SigningMethodHS256 {
		return callerIn(claims, ownRolesClaim)
	}
	if claims["iss"] != v.config.Issuer {
		return Caller{}, jwt.ErrTokenInvalidIssuer
	}
	if err := checkAudience(claims, v.config.Audience); err != nil {
		return Caller{}, err
	}
	return callerIn(claims, v.config.RolesClaim)
}
