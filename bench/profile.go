package main

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"os"
	"time"

	"github.com/google/pprof/profile"
)

// profiler gathers the first gateway's CPU profile over every load of a run.
type profiler struct {
	address  string // of the gateway's metrics
	profiles []*profile.Profile
}

func (p *profiler) take(duration time.Duration) error {
	response, err := http.Get(fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%.0f", p.address, math.Ceil(duration.Seconds())))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	taken, err := profile.Parse(response.Body)
	if err == nil {
		p.profiles = append(p.profiles, taken)
	}
	return err
}

func (p *profiler) save(path string) error {
	merged, err := profile.Merge(p.profiles)
	if err != nil {
		return err
	}
	for _, mapping := range merged.Mapping {
		mapping.File = "" // It names a folder of whoever measured.
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return cmp.Or(merged.Write(file), file.Close())
}
