//go:build clockskew

package main

import (
	"os"
	"time"
)

// Only the fault tests build with this tag, so no setting can move a released binary's clock.
func init() {
	skew, err := time.ParseDuration(os.Getenv("DOMPET_CLOCK_SKEW"))
	if err != nil {
		panic(err)
	}
	clock = func() time.Time { return time.Now().Add(skew) }
}
