package ledger

import (
	"errors"
	"path"
	"sync"
	"time"
	_ "time/tzdata" // for hosts that have no zone files
)

var zones sync.Map

// loadZone returns the IANA zone of that name.
func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	// Go also takes names that mean another zone on each host, and endless spellings of one path.
	if err != nil || name == "Local" || name == "localtime" || name != path.Clean(name) {
		return nil, errors.New("must be an IANA time zone, such as Asia/Jakarta")
	}
	zones.Store(name, zone)
	return zone, nil
}
