package main

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const audience, keyID = "bench", "1"

// provider is an identity provider on loopback that signs with RS256.
type provider struct {
	*httptest.Server

	key *rsa.PrivateKey
}

func newProvider() (*provider, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	encode := func(n *big.Int) string { return base64.RawURLEncoding.EncodeToString(n.Bytes()) }
	keys := object{"keys": []object{{"kty": "RSA", "alg": "RS256", "kid": keyID, "n": encode(key.N), "e": encode(big.NewInt(int64(key.E)))}}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(keys) }))
	return &provider{server, key}, nil
}

func (p *provider) settings() []string {
	return []string{"DOMPET_JWKS_URL=" + p.URL, "DOMPET_JWT_ISSUER=" + p.URL, "DOMPET_JWT_AUDIENCE=" + audience}
}

func (p *provider) sign(subject string) (string, error) {
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims{
		"sub": subject, "iss": p.URL, "aud": audience, "exp": time.Now().Add(time.Hour).Unix(),
	})
	token.Header["kid"] = keyID
	return token.SignedString(p.key)
}
