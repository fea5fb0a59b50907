package server

import (
	"math"
	"sync/atomic"
	"time"
)

// heartbeat calls beat after each interval, and costs no goroutine in between.
// Until it is stopped, it keeps its stream's buffers in memory. One more beat may follow the stop.
func heartbeat(interval time.Duration, beat func()) (stop func()) {
	var stopped atomic.Bool
	var timer *time.Timer
	timer = time.AfterFunc(math.MaxInt64, func() {
		if beat(); !stopped.Load() {
			timer.Reset(interval)
		}
	})
	timer.Reset(interval) // only now that a beat can see timer
	return func() {
		stopped.Store(true)
		timer.Stop()
	}
}
