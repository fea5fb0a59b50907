package model

import (
	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

// The connections, and their edges.
type (
	WalletConnection      = Connection[*Wallet]
	WalletEdge            = Edge[*Wallet]
	EntryConnection       = Connection[*Entry]
	EntryEdge             = Edge[*Entry]
	TransactionConnection = Connection[*Transaction]
	TransactionEdge       = Edge[*Transaction]
	HoldConnection        = Connection[*Hold]
	HoldEdge              = Edge[*Hold]
	ScheduleConnection    = Connection[*Schedule]
	ScheduleEdge          = Edge[*Schedule]
	ScheduleRunConnection = Connection[*ScheduleRun]
	ScheduleRunEdge       = Edge[*ScheduleRun]
	DeliveryConnection    = Connection[*Delivery]
	DeliveryEdge          = Edge[*Delivery]
)

// Connection is a page in Relay's shape.
type Connection[T any] struct {
	Edges    []*Edge[T]
	Nodes    []T
	PageInfo *PageInfo
}

// Edge is an item with its cursor.
type Edge[T any] struct {
	Cursor string
	Node   T
}

// PageInfo says where a page lies in its list.
type PageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

// Connect returns a page as a connection.
func Connect[Record, T any](page store.Page[Record], wrap func(Record) T) *Connection[T] {
	c := &Connection[T]{Nodes: All(page.Items, wrap), PageInfo: &PageInfo{HasNextPage: page.More, HasPreviousPage: page.Resumed}}
	for i, node := range c.Nodes {
		c.Edges = append(c.Edges, &Edge[T]{page.Cursors[i], node})
		c.PageInfo.StartCursor, c.PageInfo.EndCursor = &page.Cursors[0], &page.Cursors[i]
	}
	if page.End != "" {
		c.PageInfo.EndCursor = &page.End
	}
	return c
}

// Paging gathers a connection's arguments.
func Paging(first int, after *string) store.Paging {
	return store.Paging{First: first, After: OrZero(after)}
}

// Order is the direction of a list.
type Order string

// Period gathers a list's arguments of time.
func Period(since, until *ledger.Instant, order Order) wallet.Period {
	return wallet.Period{Since: since, Until: until, NewestFirst: order == "NEWEST_FIRST"}
}
