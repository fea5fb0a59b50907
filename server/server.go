// Package server is Dompet's face to the network: GraphQL over HTTP, SSE and WebSocket, with the limits
// that make it safe for browsers to call directly.
package server

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/rs/cors"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/singleflight"

	"dompet/auth"
	"dompet/wallet"
)

// Options are the parts of a Server.
type Options struct {
	Schema graphql.ExecutableSchema
	// PresentError gives an error its code. The Server logs and hides any with the code INTERNAL, or with none.
	PresentError graphql.ErrorPresenterFunc
	Verifier     *auth.Verifier
	// Wallets supplies statements.
	Wallets *wallet.Service
	// Ping reports whether the store answers.
	Ping func(context.Context) error
	// Pages serves every path that the Server does not.
	Pages http.Handler
	// AllowedOrigins may call from a browser, beside the gateway's own.
	AllowedOrigins []string
	Metrics        *Metrics
	// Tracer is nil when tracing is off.
	Tracer trace.Tracer
}

// Server is the gateway's HTTP handler.
type Server struct {
	Options
	routes    *http.ServeMux
	cors      *cors.Cors // nil when no other origin is allowed
	documents *documents
	accounts  *accounts
	patience  patience
	pings     singleflight.Group

	stopping context.Context
	stop     context.CancelFunc
	sockets  sync.WaitGroup
}

// New returns a Server that is ready to Serve.
func New(options Options) (*Server, error) {
	policy, err := originPolicy(options.AllowedOrigins)
	if err != nil {
		return nil, err
	}
	s := &Server{
		Options:   options,
		routes:    http.NewServeMux(),
		cors:      policy,
		documents: newDocuments(options.Schema.Schema()),
		accounts:  newAccounts(),
		patience:  defaultPatience,
	}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.routes.HandleFunc("/graphql", s.serveGraphQL)
	s.routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	s.routes.HandleFunc("GET /readyz", s.serveReadiness)
	s.routes.HandleFunc("GET /wallets/{id}/statement.csv", s.serveStatement)
	s.routes.Handle("/", options.Pages)
	return s, nil
}

// Serve answers on listener until ctx ends. Then it ends the streams, answers what it has accepted, and returns.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	context.AfterFunc(ctx, s.stop)
	err := serve(ctx, listener, s)
	s.stop()
	s.sockets.Wait()
	return err
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      turnTimeout + operationTimeout + writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return errors.Join(fmt.Errorf("requests were still running after %s: %w", shutdownTimeout, err), server.Close())
	}
	return nil
}

const requestIDHeader = "X-Request-Id"

// Header values that every response shares.
var (
	noSniff    = []string{"nosniff"}
	noReferrer = []string{"no-referrer"}
	noFraming  = []string{"DENY"}
	noStore    = []string{"no-store"}
)

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header[requestIDHeader] = []string{requestID(r)}
	header["X-Content-Type-Options"] = noSniff
	if r.URL.Path != "/graphql" {
		header["Referrer-Policy"] = noReferrer
		header["X-Frame-Options"] = noFraming
	}
	if s.cors != nil {
		s.cors.ServeHTTP(w, r, s.routes.ServeHTTP)
		return
	}
	s.routes.ServeHTTP(w, r)
}

var plainID = regexp.MustCompile(`^[\w.=-]{1,64}$`)

// requestID keeps the id that a proxy gave the request, if it is safe to log and send back.
func requestID(r *http.Request) string {
	if id := r.Header.Get(requestIDHeader); id != "" && plainID.MatchString(id) {
		return id
	}
	return hex.EncodeToString(binary.BigEndian.AppendUint64(make([]byte, 0, 8), rand.Uint64()))
}

// serveReadiness shares one ping between all who ask at once, since anyone may ask.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	_, err, _ := s.pings.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(s.stopping, 2*time.Second)
		defer cancel()
		return nil, errors.Join(s.stopping.Err(), s.Ping(ctx))
	})
	if err != nil {
		slog.WarnContext(r.Context(), "not ready", "error", err)
		http.Error(w, "not ready", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
