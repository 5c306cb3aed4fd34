//go:build !linux

package rig

import (
	"errors"
	"syscall"
)

func ownNetwork() *syscall.SysProcAttr { return nil }

func raiseLoopback() error { return errors.ErrUnsupported }
