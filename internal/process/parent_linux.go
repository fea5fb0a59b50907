package process

import "syscall"

// tiedToParent has the kernel kill the child if its parent dies first, as a test binary that times out does.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
