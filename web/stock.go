package web

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/99designs/gqlgen/graphql/playground"
)

// stockPlayground is gqlgen's GraphiQL page, which loads from a CDN, plus the script that signs it in.
// Its policy admits the files that the page names and no others from that CDN.
func stockPlayground() http.Handler {
	var stock playground.GraphiqlConfig
	rendered := httptest.NewRecorder()
	playground.Handler("Dompet GraphiQL", "/graphql", func(c *playground.GraphiqlConfig) { stock = *c })(rendered, nil)

	before, after, _ := bytes.Cut(rendered.Body.Bytes(), []byte("<script>"))
	html := fmt.Appendf(nil, `%s<script src="/assets/stock.js"></script><script>%s`, before, after)

	inline, _, _ := bytes.Cut(after, []byte("</script>"))
	hash := sha256.Sum256(inline)
	policy := basePolicy + fmt.Sprintf("script-src 'self' 'sha256-%s' %s %s %s; style-src 'unsafe-inline' %s; img-src 'self'; font-src data:",
		base64.StdEncoding.EncodeToString(hash[:]), stock.ReactUrl, stock.ReactDOMUrl, stock.JsUrl, stock.CssUrl)

	return page(policy, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "playground.html", time.Time{}, bytes.NewReader(html))
	}))
}
