package web

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var built = fstest.MapFS{
	"static/build/index.html":            {Data: []byte("the console")},
	"static/build/playground.html":       {Data: []byte("GraphiQL")},
	"static/build/assets/console-1a2.js": {Data: []byte("start()")},
}

// unbuilt is what a plain `go build` embeds, whether or not this checkout has built the console.
func unbuilt(t *testing.T) fs.FS {
	t.Helper()
	files := fstest.MapFS{}
	for _, name := range []string{"static/unbuilt.html", "static/stock.js"} {
		data, err := static.ReadFile(name)
		require.NoError(t, err)
		files[name] = &fstest.MapFile{Data: data}
	}
	return files
}

func get(t *testing.T, files fs.FS, path, acceptEncoding string) *httptest.ResponseRecorder {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
	request.Header.Set("Accept-Encoding", acceptEncoding)
	response := httptest.NewRecorder()
	handler(files).ServeHTTP(response, request)
	return response
}

func TestPagesRunOnlyTheirOwnScriptsAndAreNeverStale(t *testing.T) {
	for path, body := range map[string]string{"/": "the console", "/playground": "GraphiQL"} {
		response := get(t, built, path, "")

		assert.Equal(t, body, response.Body.String())
		assert.Equal(t, "text/html; charset=utf-8", response.Header().Get("Content-Type"))
		assert.Equal(t, "no-cache", response.Header().Get("Cache-Control"))
		for _, rule := range []string{"default-src 'none';", "script-src 'self';", "connect-src 'self';", "frame-ancestors 'none';"} {
			assert.Contains(t, response.Header().Get("Content-Security-Policy"), rule)
		}
	}
}

func TestAssetsAreCompressedAndCachedForGood(t *testing.T) {
	response := get(t, built, "/assets/console-1a2.js", "gzip, br")

	assert.Equal(t, "gzip", response.Header().Get("Content-Encoding"))
	assert.Equal(t, "Accept-Encoding", response.Header().Get("Vary"))
	assert.Contains(t, response.Header().Get("Content-Type"), "javascript")
	assert.Contains(t, response.Header().Get("Cache-Control"), "immutable")
	unzipped, err := gzip.NewReader(response.Body)
	require.NoError(t, err)
	body, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	assert.Equal(t, "start()", string(body))

	assert.Equal(t, "start()", get(t, built, "/assets/console-1a2.js", "").Body.String())
}

func TestOtherPathsAreNotFoundAndNotCached(t *testing.T) {
	for _, path := range []string{"/assets/", "/assets/console-old.js", "/index.html", "/wallets"} {
		response := get(t, built, path, "")

		assert.Equal(t, http.StatusNotFound, response.Code, path)
		assert.Empty(t, response.Header().Get("Cache-Control"), path)
	}
}

func TestAPlainBuildSaysHowToGetTheConsole(t *testing.T) {
	assert.Contains(t, get(t, unbuilt(t), "/", "").Body.String(), "make build")
}

func TestAPlainBuildServesStockGraphiQLUnderAPolicyThatAdmitsItsScripts(t *testing.T) {
	response := get(t, unbuilt(t), "/playground", "")
	html, policy := response.Body.String(), response.Header().Get("Content-Security-Policy")

	inline := regexp.MustCompile(`(?s)<script src="/assets/stock.js"></script><script>(.*?)</script>`).FindStringSubmatch(html)
	require.NotNil(t, inline, "the sign-in script comes just before GraphiQL starts")
	assert.Contains(t, inline[1], "GraphiQL.createFetcher")
	hash := sha256.Sum256([]byte(inline[1]))
	assert.Contains(t, policy, "'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+"'")

	remote := regexp.MustCompile(`https://[^"]+`).FindAllString(html, -1)
	require.NotEmpty(t, remote)
	for _, url := range remote {
		assert.Contains(t, policy, url)
	}
	assert.Contains(t, get(t, unbuilt(t), "/assets/stock.js", "").Body.String(), "Authorization")
}
