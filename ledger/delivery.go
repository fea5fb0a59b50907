package ledger

import (
	"cmp"
	"time"
)

const (
	// Lease is how long a claim keeps other gateways from a delivery.
	Lease = 30 * time.Second
	// DeliveryRetention is how long a finished delivery is kept.
	DeliveryRetention = 30 * 24 * time.Hour

	retryWindow   = 3 * 24 * time.Hour
	minRetryDelay = time.Second
	maxRetryDelay = 4 * time.Hour
)

// DeliveryStatus says whether and how a delivery has finished.
type DeliveryStatus string

// The statuses of a delivery.
const (
	DeliveryPending   DeliveryStatus = "PENDING"
	DeliveryDelivered DeliveryStatus = "DELIVERED"
	DeliveryFailed    DeliveryStatus = "FAILED"
	DeliveryUncertain DeliveryStatus = "UNCERTAIN"
)

// Delivery is one event on its way to one endpoint. Its id is the webhook-id of every attempt.
type Delivery struct {
	Head      `bson:",inline"`
	Endpoint  string         `json:"endpoint"`
	Event     EventType      `json:"event"`
	Body      string         `json:"body"`
	Status    DeliveryStatus `json:"status"`
	CreatedAt Instant        `json:"createdAt"`

	// Attempts counts claims, so it also tells the current claim from one whose lease ran out.
	Attempts  int    `json:"attempts"`
	LastError string `json:"lastError,omitempty"`
	// Claimed says that a gateway may be sending it. Then NextAt is when its lease ends.
	Claimed bool    `json:"claimed,omitempty"`
	NextAt  Instant `json:"nextAt,omitempty"`
	// TryingSince is the first claim since it was made or redelivered.
	TryingSince Instant `json:"tryingSince,omitempty"`
	FinishedAt  Instant `json:"finishedAt,omitempty"`
}

// Attempt is what came of sending a delivery once.
type Attempt struct {
	Status    int    // the receiver's HTTP status, or 0 if it gave none
	Connected bool   // if false, the request surely did not arrive
	Error     string // why there is no status
}

// Accepted reports whether the receiver took the event.
func (a Attempt) Accepted() bool { return a.Status/100 == 2 }

// IsDue reports whether the delivery waits for a claim at now.
func (d *Delivery) IsDue(now Instant) bool { return d.Status == DeliveryPending && d.NextAt <= now }

// Claim takes a due delivery for one attempt, which may begin once the claim is durable.
// It reports false if an earlier claim lapsed, and the request that it may have made must not be repeated.
func (d *Delivery) Claim(mode DeliveryMode, now Instant) bool {
	if d.Claimed {
		d.LastError = "the gateway that was sending it recorded no outcome"
		if mode == AtMostOnce {
			d.finish(DeliveryUncertain, now)
			return false
		}
	}
	d.Attempts++
	d.Claimed, d.NextAt, d.TryingSince = true, now.Add(Lease), cmp.Or(d.TryingSince, now)
	return true
}

// Record takes the outcome of the attempt with that number. It reports false, and changes nothing,
// if a later claim or a redelivery has taken over. A late outcome still settles an uncertain delivery.
func (d *Delivery) Record(attempt int, a Attempt, mode DeliveryMode, now Instant) bool {
	if attempt != d.Attempts || !d.Claimed && d.Status != DeliveryUncertain {
		return false
	}
	if a.Accepted() {
		d.LastError = ""
		d.finish(DeliveryDelivered, now)
		return true
	}
	d.LastError = cmp.Or(a.Error, "the receiver answered "+number(a.Status))
	trying := now.Time().Sub(d.TryingSince.Time())
	switch spent := mode == AtMostOnce && a.Connected; {
	case spent && (a.Status == 0 || a.Status >= 500): // It may have acted before it failed.
		d.finish(DeliveryUncertain, now)
	case spent || trying >= retryWindow:
		d.finish(DeliveryFailed, now)
	default:
		d.wait(now.Add(min(max(2*trying, minRetryDelay), maxRetryDelay)))
	}
	return true
}

// Redeliver makes the delivery due, with a new three days to succeed in, unless it is being sent right now.
func (d *Delivery) Redeliver(now Instant) {
	if !d.Claimed || d.IsDue(now) {
		d.TryingSince = 0
		d.wait(now)
	}
}

// Restore takes a delivery out of a backup. The original may have sent it since, as under a claim that lapsed.
func (d *Delivery) Restore(mode DeliveryMode) {
	d.Claimed = d.Claimed || d.Status == DeliveryPending && mode == AtMostOnce
}

func (d *Delivery) wait(until Instant) {
	d.Status, d.Claimed, d.NextAt, d.FinishedAt = DeliveryPending, false, until, 0
}

func (d *Delivery) finish(status DeliveryStatus, now Instant) {
	d.Status, d.Claimed, d.NextAt, d.FinishedAt = status, false, 0, now
}
