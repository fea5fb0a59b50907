package server

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

const (
	mediaJSON    = "application/json"
	mediaGraphQL = "application/graphql-response+json"
	mediaEvents  = "text/event-stream"
)

// serveGraphQL speaks GraphQL over HTTP, and hands streams to their own transports.
func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		s.serveSocket(w, r)
		return
	}
	s.serveAdmitted(w, s.continueTrace(r), s.run)
}

// serveAdmitted calls handle in the caller's turn, and answers a request that is turned away.
func (s *Server) serveAdmitted(w http.ResponseWriter, r *http.Request, handle func(http.ResponseWriter, *http.Request, *ticket) *failure) {
	ticket, failed := s.admit(w, r)
	defer ticket.leave()
	if failed == nil {
		failed = handle(w, r, ticket)
	}
	if failed != nil {
		s.refuse(w, r, failed)
	}
}

// admit finds out who sent r and waits for their turn, before any of the body is read.
func (s *Server) admit(w http.ResponseWriter, r *http.Request) (*ticket, *failure) {
	ticket := &ticket{id: w.Header().Get(requestIDHeader)}
	if failed := s.identify(r.Context(), ticket, r.Header.Get("Authorization"), r.RemoteAddr); failed != nil {
		return ticket, failed
	}
	if failed := ticket.admit(r.Context()); failed != nil {
		return ticket, failed
	}
	return ticket, ticket.takeTurn(r.Context())
}

func (s *Server) run(w http.ResponseWriter, r *http.Request, ticket *ticket) *failure {
	params, failed := readParams(w, r, ticket)
	if failed != nil {
		return failed
	}
	operation, failed := s.prepare(params, ticket)
	switch {
	case failed != nil:
		return failed
	case operation.kind() == ast.Mutation && r.Method != http.MethodPost:
		w.Header().Set("Allow", "POST")
		return fail(http.StatusMethodNotAllowed, codeBadInput, "a mutation must be sent by POST")
	case operation.kind() == ast.Subscription:
		return s.streamEvents(w, r, operation)
	}
	response, failed := operation.answer(r.Context())
	if failed == nil {
		respond(w, mediaFor(r), http.StatusOK, response)
	}
	return failed
}

func readParams(w http.ResponseWriter, r *http.Request, ticket *ticket) (*params, *failure) {
	switch r.Method {
	case http.MethodPost:
		return readBody(w, r, ticket)
	case http.MethodGet:
		ticket.spend(bodyCost(len(r.URL.RawQuery)))
		return readURL(r.URL.RawQuery)
	default:
		w.Header().Set("Allow", "GET, POST")
		return nil, fail(http.StatusMethodNotAllowed, codeBadInput, "use GET or POST")
	}
}

func bodyCost(bytes int) int { return bytes >> 10 * bodyKiBPoints }

// readBody takes JSON alone. A browser sends forms and plain text to any origin without asking it first.
func readBody(w http.ResponseWriter, r *http.Request, ticket *ticket) (*params, *failure) {
	if media := r.Header.Get("Content-Type"); media != mediaJSON {
		if media, _, _ = mime.ParseMediaType(media); media != mediaJSON {
			return nil, fail(http.StatusUnsupportedMediaType, codeBadInput, "Content-Type must be %s", mediaJSON)
		}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	ticket.spend(bodyCost(len(body)))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, fail(http.StatusRequestEntityTooLarge, codeTooComplex, "the body is larger than %d bytes", maxBodyBytes)
	}
	if err != nil {
		return nil, malformed("the body did not arrive whole")
	}
	var params params
	if err := decodeJSON(body, &params); err != nil {
		return nil, malformed("the body is not a GraphQL request: %v", err)
	}
	return &params, nil
}

func readURL(rawQuery string) (*params, *failure) {
	values, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, malformed("the URL is malformed: %v", err)
	}
	params := params{Query: values.Get("query"), OperationName: values.Get("operationName")}
	if !utf8.ValidString(params.Query) {
		return nil, malformed("the query is not UTF-8")
	}
	for name, into := range map[string]*map[string]any{"variables": &params.Variables, "extensions": &params.Extensions} {
		if text := values.Get(name); text != "" {
			if err := decodeJSON([]byte(text), into); err != nil {
				return nil, malformed("%s is not a JSON object: %v", name, err)
			}
		}
	}
	return &params, nil
}

// mediaFor picks the media type of a single response. Some clients accept events on every request, so they come last.
func mediaFor(r *http.Request) string {
	accept := r.Header.Get("Accept")
	for offer := range strings.SplitSeq(accept, ",") {
		media, _, _ := strings.Cut(offer, ";")
		switch strings.TrimSpace(media) {
		case mediaGraphQL:
			return mediaGraphQL
		case mediaJSON, "application/*", "*/*":
			return mediaJSON
		}
	}
	if strings.Contains(accept, mediaEvents) {
		return mediaEvents
	}
	return mediaJSON
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, failed *failure) {
	s.Metrics.turnedAway(failed)
	media, status := mediaFor(r), failed.status
	switch {
	case status == statusInvalid && media == mediaGraphQL:
		status = http.StatusBadRequest
	case status == statusInvalid:
		// Clients of the other media types read GraphQL errors only from a 200.
		status = http.StatusOK
	case status != http.StatusOK && media == mediaEvents:
		media = mediaJSON
	}
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", strconv.Itoa(failed.retryAfter))
	}
	respond(w, media, status, failed.response())
}

var contentTypes = map[string][]string{
	mediaJSON:    {mediaJSON + "; charset=utf-8"},
	mediaGraphQL: {mediaGraphQL + "; charset=utf-8"},
	mediaEvents:  {mediaEvents + "; charset=utf-8"},
}

func respond(w http.ResponseWriter, media string, status int, response *graphql.Response) {
	body := make([]byte, 0, len(response.Data)+64)
	if media == mediaEvents {
		body = append(appendEvent(body, response), completeEvent...)
	} else {
		body = appendResponse(body, response)
	}
	writeHeader(w, media, status)
	_, _ = w.Write(body)
}

func writeHeader(w http.ResponseWriter, media string, status int) {
	w.Header()["Content-Type"] = contentTypes[media]
	w.Header()["Cache-Control"] = noStore
	w.WriteHeader(status)
}
