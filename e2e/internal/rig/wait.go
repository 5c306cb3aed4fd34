package rig

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"
)

// startLimit is generous because servers start slowly on a busy machine; it is no measure of speed.
const startLimit = 3 * time.Minute

var portsGiven sync.Map

// FreePort is a loopback port that nothing listens on, and that this process has not been given before.
func FreePort(t testing.TB) int {
	t.Helper()
	for {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		port := listener.Addr().(*net.TCPAddr).Port
		if err := listener.Close(); err != nil {
			t.Fatal(err)
		}
		if _, given := portsGiven.LoadOrStore(port, true); !given {
			return port
		}
	}
}

// FreeAddress is "127.0.0.1:" and a FreePort.
func FreeAddress(t testing.TB) string {
	t.Helper()
	return "127.0.0.1:" + strconv.Itoa(FreePort(t))
}

// Eventually calls check until it returns nil, and fails the test with its last error after limit.
func Eventually(t testing.TB, limit time.Duration, check func() error) {
	t.Helper()
	deadline := time.Now().Add(limit)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("after %s: %v", limit, err)
		}
		time.Sleep(pause)
	}
}

// Await is Eventually for a process that is starting: it fails at once if the process ends.
func (p *Process) Await(t testing.TB, ready func() error) {
	t.Helper()
	Eventually(t, startLimit, func() error {
		if p.Exited() {
			t.Fatalf("%s exited with %d before it was ready", p.cmd.Path, p.ExitCode())
		}
		return ready()
	})
}

// AwaitPort waits until the process accepts connections at address.
func (p *Process) AwaitPort(t testing.TB, address string) {
	t.Helper()
	p.Await(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// AwaitHTTP waits until url answers 200.
func (p *Process) AwaitHTTP(t testing.TB, url string) {
	t.Helper()
	client := http.Client{Timeout: time.Minute}
	p.Await(t, func() error {
		response, err := client.Get(url)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %s", url, response.Status)
		}
		return nil
	})
}
