package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"
)

const requestTimeout = time.Minute

// Client sends GraphQL requests one at a time over a keep-alive connection, which it opens again after a failure.
// It never repeats a request. It skips http.Transport, whose goroutines would take CPU from the gateway under measurement.
type Client struct {
	Address string
	Token   string
	// Timeout bounds a request. Zero is a minute.
	Timeout time.Duration

	conn              net.Conn
	reader            *bufio.Reader
	request, response bytes.Buffer
}

// Error is the first top-level error of a response.
type Error struct {
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Do runs an operation and decodes its `data` into data, unless that is nil. A top-level error is an *Error.
func (c *Client) Do(query string, variables map[string]any, data any) error {
	request, err := json.Marshal(map[string]any{"query": query, "variables": variables})
	if err != nil {
		return err
	}
	response, err := c.Post(request)
	if err != nil {
		return err
	}
	return Decode(response, data)
}

// Decode reads a GraphQL response as Do does.
func Decode(response []byte, data any) error {
	var envelope struct {
		Data   any
		Errors []struct {
			Message    string
			Extensions struct{ Code string }
		}
	}
	envelope.Data = data
	if err := json.Unmarshal(response, &envelope); err != nil {
		return fmt.Errorf("%w in %.200q", err, response)
	}
	if len(envelope.Errors) > 0 {
		return &Error{Code: envelope.Errors[0].Extensions.Code, Message: envelope.Errors[0].Message}
	}
	return nil
}

// Post sends a JSON body and returns the answer, whatever its status. The answer is valid until the next request.
func (c *Client) Post(body []byte) ([]byte, error) {
	if c.conn == nil {
		conn, err := net.Dial("tcp", c.Address)
		if err != nil {
			return nil, err
		}
		c.conn, c.reader = conn, bufio.NewReaderSize(conn, 16<<10)
	}
	reusable, err := c.exchange(body)
	if err != nil || !reusable {
		c.Close()
	}
	if err != nil {
		return nil, err
	}
	return c.response.Bytes(), nil
}

func (c *Client) exchange(body []byte) (reusable bool, err error) {
	c.request.Reset()
	fmt.Fprintf(&c.request, "POST /graphql HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n", c.Address, c.Token, len(body))
	c.request.Write(body)
	if err := c.conn.SetDeadline(time.Now().Add(cmp.Or(c.Timeout, requestTimeout))); err != nil {
		return false, err
	}
	if _, err := c.request.WriteTo(c.conn); err != nil {
		return false, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	c.response.Reset()
	_, err = c.response.ReadFrom(response.Body)
	return !response.Close, err
}

// Close drops the connection. The next request opens another.
func (c *Client) Close() {
	if c.conn != nil {
		c.conn.Close()
		c.conn = nil
	}
}
