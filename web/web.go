// Package web serves the console and GraphiQL from files embedded in the binary.
package web

import (
	"bytes"
	"compress/gzip"
	"embed"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"
)

// static holds what a plain `go build` serves and, after `npm run build`, the console under static/build.
//
//go:embed static
var static embed.FS

const (
	basePolicy    = "default-src 'none'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	consolePolicy = basePolicy + "script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'"
	// GraphiQL's dialogs add style elements, and its stylesheet carries its fonts.
	playgroundPolicy = basePolicy + "script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; font-src data:"
)

// Handler serves the console at /, GraphiQL at /playground and their files under /assets/.
// In a binary built without them, / says how to get the console and /playground is gqlgen's stock GraphiQL.
func Handler() http.Handler {
	return handler(static)
}

func handler(files fs.FS) http.Handler {
	mux := http.NewServeMux()
	if _, err := fs.Stat(files, "static/build/index.html"); err != nil {
		mux.Handle("GET /{$}", page(consolePolicy, file(files, "static/unbuilt.html")))
		mux.Handle("GET /playground", stockPlayground())
		mux.Handle("GET /assets/stock.js", file(files, "static/stock.js"))
		return mux
	}

	mux.Handle("GET /{$}", page(consolePolicy, file(files, "static/build/index.html")))
	mux.Handle("GET /playground", page(playgroundPolicy, file(files, "static/build/playground.html")))
	assets, _ := fs.Glob(files, "static/build/assets/*") // Only a malformed pattern fails.
	for _, name := range assets {
		mux.Handle("GET "+strings.TrimPrefix(name, "static/build"), immutable(file(files, name)))
	}
	return mux
}

// page marks a document, which names the current assets and so is never reused unasked.
func page(policy string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		next.ServeHTTP(w, r)
	}
}

// immutable marks an asset, whose name holds a hash of its content.
func immutable(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		next.ServeHTTP(w, r)
	}
}

// file serves one embedded file, which it compresses once, when first asked.
func file(files fs.FS, name string) http.HandlerFunc {
	plain, err := fs.ReadFile(files, name)
	if err != nil {
		panic("web: the embedded build is incomplete: " + err.Error())
	}
	compressed := sync.OnceValue(func() []byte { return compress(plain) })

	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Add("Vary", "Accept-Encoding")
		body := plain
		if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
			w.Header().Set("Content-Encoding", "gzip")
			body = compressed()
		}
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
	}
}

func compress(plain []byte) []byte {
	var out bytes.Buffer
	zipper := gzip.NewWriter(&out)
	_, _ = zipper.Write(plain) // Writing to memory cannot fail.
	_ = zipper.Close()
	return out.Bytes()
}
