package process

import (
	"time"

	system "github.com/shirou/gopsutil/v4/process"
)

// Usage is what a running process costs.
type Usage struct {
	CPU time.Duration // user and system time since it started
	RSS uint64        // bytes resident now
}

// Usage measures the current run.
func (p *Process) Usage() (Usage, error) { return UsageOf(p.PID()) }

// UsageOf measures any running process.
func UsageOf(pid int) (Usage, error) {
	running := system.Process{Pid: int32(pid)}
	times, err := running.Times()
	if err != nil {
		return Usage{}, err
	}
	memory, err := running.MemoryInfo()
	if err != nil {
		return Usage{}, err
	}
	return Usage{CPU: time.Duration((times.User + times.System) * float64(time.Second)), RSS: memory.RSS}, nil
}
