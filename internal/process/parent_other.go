//go:build !linux

package process

import "syscall"

func tiedToParent() *syscall.SysProcAttr { return nil }
