package rig

import "syscall"

// ownGroup also ends the child when a test binary times out, which skips its cleanups.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
