// Package faults checks what survives when processes are killed and the store misbehaves.
package faults
