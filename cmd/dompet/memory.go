package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// Requests make much garbage and keep little, so at Go's default of 100 the collector would run often to free little.
	gcPercent = 400
	// memoryFloor is the least soft limit. It leaves room for what Go does not count, in a gateway of 300 MB.
	memoryFloor = 160 << 20
)

// tuneCollector trades memory for speed while memory is small, unless GOGC or GOMEMLIMIT says otherwise.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		followLiveMemory()
	}
}

// followLiveMemory keeps the soft limit above what is in use. Under a fixed limit,
// a gateway with many open streams would spend half its CPU collecting nothing.
func followLiveMemory() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	heap, stacks := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	debug.SetMemoryLimit(int64(max(memoryFloor, 2*heap+stacks)))
	time.AfterFunc(time.Second, followLiveMemory)
}
