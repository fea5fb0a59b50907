package server

import "time"

// The limits on one request. docs/limits.md states each of them.
const (
	maxBodyBytes   = 1 << 20
	maxHeaderBytes = 64 << 10
	maxQueryBytes  = 64 << 10
	maxTokens      = 5_000
	maxNameBytes   = 255
	maxDepth       = 20
	maxAliases     = 100
	maxAliasBytes  = 64
	maxExpansion   = 20_000
	maxErrors      = 100

	maxOwnerCost = 50_000
	maxRoleCost  = 250_000
	maxEventCost = 5_000
)

// The limits on one caller.
const (
	requestsPerSecond = 50
	burstRequests     = 200
	requestsAtOnce    = 8
	maxOwnerStreams   = 100
	maxRoleStreams    = 20_000
)

// What work costs, in points. A point is about the work of resolving one field.
const (
	// requestPoints is the least that a request is charged.
	requestPoints = 250
	// A request estimated above costlyPoints runs only beside cheap ones.
	costlyPoints     = 2_500
	largeWriteFactor = 4
	lookupPoints     = 25
	pageRowPoints    = 4
	inputValuePoints = 2
	bodyKiBPoints    = 64
	bytesPerPoint    = 64
)

const (
	headerTimeout    = 10 * time.Second
	turnTimeout      = 20 * time.Second
	readTimeout      = 30 * time.Second
	operationTimeout = 30 * time.Second
	writeTimeout     = 30 * time.Second
	idleTimeout      = 2 * time.Minute
	shutdownTimeout  = operationTimeout + 5*time.Second
)

// patience is how long streams wait for their clients. Tests shorten it.
type patience struct {
	init      time.Duration // for a new socket's token
	write     time.Duration // for a reader to take one message, or to answer a ping
	keepAlive time.Duration // between pings
}

var defaultPatience = patience{init: 10 * time.Second, write: 15 * time.Second, keepAlive: 25 * time.Second}
