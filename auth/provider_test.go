package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type signingKey struct {
	id     string
	method jwt.SigningMethod
	crypto.Signer
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	rsaKey = signingKey{"rsa", jwt.SigningMethodRS256, must(rsa.GenerateKey(rand.Reader, 2048))}
	ecKey  = signingKey{"ec", jwt.SigningMethodES256, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	edKey  = signingKey{"ed", jwt.SigningMethodEdDSA, ed25519.NewKeyFromSeed([]byte(secret))}
)

// sign makes a good token for budi, then applies changes. A nil value removes that claim.
func (k signingKey) sign(changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"iss": "https://id.example", "aud": "wallet", "sub": "budi", "exp": in(time.Hour)}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(k.method, claims)
	token.Header["kid"] = k.id
	return must(token.SignedString(k.Signer))
}

type localProvider struct {
	*httptest.Server
	document atomic.Pointer[[]byte]
	fetches  atomic.Int32
}

func startProvider(t *testing.T, keys ...signingKey) *localProvider {
	p := &localProvider{}
	p.publish(t, keys...)
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		p.fetches.Add(1)
		_, _ = w.Write(*p.document.Load())
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *localProvider) publish(t *testing.T, keys ...signingKey) {
	set := jwkset.NewMemoryStorage()
	for _, key := range keys {
		metadata := jwkset.JWKMetadataOptions{KID: key.id, ALG: jwkset.ALG(key.method.Alg()), USE: jwkset.UseSig}
		require.NoError(t, set.KeyWrite(t.Context(), must(jwkset.NewJWKFromKey(key.Public(), jwkset.JWKOptions{Metadata: metadata}))))
	}
	document := []byte(must(set.JSONPublic(t.Context())))
	p.document.Store(&document)
}

func (p *localProvider) config() Config {
	return Config{JWKSURL: p.URL, Issuer: "https://id.example", Audience: "wallet"}
}

func TestTokensShapedLikeEachProvidersPass(t *testing.T) {
	provider := startProvider(t, rsaKey, ecKey, edKey)
	type object = map[string]any

	for name, c := range map[string]struct {
		key                          signingKey
		issuer, audience, rolesClaim string
		claims                       jwt.MapClaims
	}{
		"Auth0": {rsaKey, "https://acme.eu.auth0.com/", "https://wallet.example.com", "permissions", jwt.MapClaims{
			"sub": "auth0|64f1c2", "aud": []string{"https://wallet.example.com", "https://acme.eu.auth0.com/userinfo"},
			"scope": "openid dompet:admin", "permissions": []string{"dompet:write"},
		}},
		"Auth0 with a namespaced claim": {rsaKey, "https://acme.eu.auth0.com/", "wallet", "https://example.com/roles", jwt.MapClaims{
			"sub": "google-oauth2|1042", "https://example.com/roles": []string{"dompet:write"},
		}},
		"Keycloak realm roles": {rsaKey, "https://id.example.com/realms/acme", "dompet", "realm_access.roles", jwt.MapClaims{
			"sub": "0b9c2f1e-55aa", "aud": []string{"dompet", "account"}, "typ": "Bearer",
			"realm_access": object{"roles": []string{"offline_access", "dompet:write"}},
		}},
		"Keycloak client roles": {edKey, "https://id.example.com/realms/acme", "wallet", "resource_access.app.example.roles", jwt.MapClaims{
			"sub": "0b9c2f1e-55aa", "resource_access": object{
				"app.example": object{"roles": []string{"dompet:write"}},
				"other":       object{"roles": []string{"dompet:admin"}},
			},
		}},
		"Cognito": {rsaKey, "https://cognito-idp.eu-west-1.amazonaws.com/eu-west-1_Ab1", "4k2client", "cognito:groups", jwt.MapClaims{
			"sub": "7d8ca528-4931", "aud": nil, "client_id": "4k2client", "token_use": "access", "cognito:groups": []string{"dompet:write"},
		}},
		"Firebase": {rsaKey, "https://securetoken.google.com/acme", "acme", "roles", jwt.MapClaims{
			"sub": "Xk3pQ9", "aud": "acme", "firebase": object{"sign_in_provider": "password"}, "roles": []string{"dompet:write"},
		}},
		"Supabase": {ecKey, "https://acme.supabase.co/auth/v1", "authenticated", "app_metadata.roles", jwt.MapClaims{
			"sub": "123e4567-e89b", "aud": "authenticated", "role": "authenticated",
			"app_metadata": object{"roles": []string{"dompet:write"}}, "user_metadata": object{"roles": []string{"dompet:admin"}},
		}},
	} {
		c.claims["iss"] = c.issuer
		verifier := newVerifier(t, Config{JWKSURL: provider.URL, Issuer: c.issuer, Audience: c.audience, RolesClaim: c.rolesClaim})

		caller, err := verifier.Verify(t.Context(), c.key.sign(c.claims))

		require.NoError(t, err, name)
		assert.Equal(t, c.claims["sub"], caller.Subject, name)
		assert.Equal(t, Write, caller.Role, name)
	}
}

func TestWithNoRolesClaimNamedOnlyOwnTokensHaveRoles(t *testing.T) {
	config := startProvider(t, ecKey).config()
	config.Secret = secret
	verifier := newVerifier(t, config)

	outside := must(verifier.Verify(t.Context(), ecKey.sign(jwt.MapClaims{"roles": "dompet:admin", "scope": "dompet:admin", "": "dompet:admin"})))
	own := must(verifier.Verify(t.Context(), must(Sign(secret, "billing", Write, time.Hour))))

	assert.Equal(t, Owner, outside.Role)
	assert.Equal(t, Write, own.Role)
}

func TestBadProviderTokensAreRefusedWithTheirCause(t *testing.T) {
	verifier := newVerifier(t, startProvider(t, rsaKey).config())
	public := pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(rsaKey.Public()))})
	good := jwt.MapClaims{"iss": "https://id.example", "aud": "wallet", "sub": "budi", "exp": in(time.Hour)}

	for name, c := range map[string]struct{ token, cause string }{
		"alg none":                  {signed(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, good), "signing method none"},
		"HS256 with the public key": {signed(t, jwt.SigningMethodHS256, public, good), "signing method HS256"},
		"an unknown key":            {ecKey.sign(nil), "no such signing key"},
		"another key's id":          {signingKey{rsaKey.id, ecKey.method, ecKey.Signer}.sign(nil), "no such signing key"},
		"wrong issuer":              {rsaKey.sign(jwt.MapClaims{"iss": "https://other.example"}), "issuer"},
		"no issuer":                 {rsaKey.sign(jwt.MapClaims{"iss": nil}), "issuer"},
		"wrong audience":            {rsaKey.sign(jwt.MapClaims{"aud": "other"}), "audience"},
		"no audience":               {rsaKey.sign(jwt.MapClaims{"aud": nil, "client_id": "wallet"}), "audience"},
		"another Cognito client":    {rsaKey.sign(jwt.MapClaims{"aud": nil, "token_use": "access", "client_id": "other"}), "audience"},
		"a Cognito ID token":        {rsaKey.sign(jwt.MapClaims{"token_use": "id"}), "not an access token"},
		"no exp":                    {rsaKey.sign(jwt.MapClaims{"exp": nil}), "exp"},
		"empty sub":                 {rsaKey.sign(jwt.MapClaims{"sub": ""}), "sub"},
	} {
		_, err := verifier.Verify(t.Context(), c.token)
		assert.ErrorContains(t, err, c.cause, name)
	}
}

func TestRotationAdmitsTheNewKeyAtOnceAndForgetsTheOld(t *testing.T) {
	provider := startProvider(t, ecKey)
	verifier := newVerifier(t, provider.config())
	old, rotated := ecKey.sign(nil), edKey.sign(nil)
	must(verifier.Verify(t.Context(), old))

	provider.publish(t, edKey)
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			_, err := verifier.Verify(t.Context(), rotated)
			assert.NoError(t, err)
		})
	}
	callers.Wait()

	assert.EqualValues(t, 2, provider.fetches.Load(), "one download at start-up, and one for all the callers")
	_, err := verifier.Verify(t.Context(), old)
	assert.ErrorContains(t, err, "no such signing key")
}

func TestAProviderOutageKeepsTheKeysButStopsAStartUp(t *testing.T) {
	provider := startProvider(t, ecKey)
	verifier := newVerifier(t, provider.config())

	provider.document.Store(new([]byte("{}")))
	verifier.provider.refresh(t.Context())

	_, err := verifier.Verify(t.Context(), ecKey.sign(nil))
	assert.NoError(t, err)
	_, err = NewVerifier(t.Context(), provider.config())
	assert.ErrorContains(t, err, "lists no keys")
}
