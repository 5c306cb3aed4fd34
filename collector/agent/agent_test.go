package agent

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rollcall/rollcall/shared/model/push"
	"github.com/rollcall/rollcall/shared/model/snapshot"
	"github.com/rollcall/rollcall/shared/model/usage"
)

// world is a cluster of one workload and an endpoint, on synctest's clock.
type world struct {
	agent   *Agent
	monitor *Monitor
	sampler *usage.Sampler
	stop    func()

	mu         sync.Mutex
	revision   uint64
	status     snapshot.Status
	degradesAt time.Time
	failure    string
	refusal    error
	hang       chan struct{}
	looks      int
	tries      int
	accepted   []*snapshot.Snapshot
}

func inWorld(t *testing.T, interval time.Duration, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{status: snapshot.Healthy, sampler: usage.NewSampler(), monitor: NewMonitor()}
		w.agent = New(w, w, Options{Interval: interval, OnPush: w.monitor.Observe})
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { w.agent.Run(ctx) })
		w.stop = func() { cancel(); running.Wait() }
		defer w.stop()
		<-w.agent.Reported()
		synctest.Wait()
		test(t, w)
	})
}

func (w *world) Ready() <-chan struct{} {
	ready := make(chan struct{})
	close(ready)
	return ready
}

func (w *world) Acknowledge(*snapshot.Snapshot) {}

func (w *world) Usage() *usage.Sampler { return w.sampler }

func (w *world) Revision() uint64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.revision
}

func (w *world) Peek(now time.Time) *snapshot.Snapshot { return w.Snapshot(now) }

func (w *world) Snapshot(now time.Time) *snapshot.Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.looks++
	if !w.degradesAt.IsZero() && now.After(w.degradesAt) {
		w.status = snapshot.Degraded
	}
	snap := &snapshot.Snapshot{ObservedAt: now, About: snapshot.About{Failure: w.failure}}
	if w.failure == "" {
		snap.Workloads = []snapshot.Workload{{Name: "checkout", Verdict: snapshot.Verdict{Status: w.status}}}
	}
	return snap
}

func (w *world) Send(_ context.Context, snap *snapshot.Snapshot) (push.Receipt, error) {
	w.mu.Lock()
	hang := w.hang
	w.mu.Unlock()
	if hang != nil {
		<-hang
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.tries++; w.refusal != nil {
		return push.Receipt{}, w.refusal
	}
	w.accepted = append(w.accepted, snap)
	return push.Receipt{Bytes: 100}, nil
}

func (w *world) change(apply func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	apply()
	w.revision++
}

// after lets time pass, and returns what was accepted meanwhile.
func (w *world) after(duration time.Duration) []*snapshot.Snapshot {
	w.mu.Lock()
	before := len(w.accepted)
	w.mu.Unlock()
	time.Sleep(duration)
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.accepted[before:]
}

func (w *world) get(path string) (int, string) {
	recorder := httptest.NewRecorder()
	w.monitor.Handler(w.agent).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, path, nil))
	return recorder.Code, recorder.Body.String()
}

func TestIdleClusterSendsOnlyHeartbeats(t *testing.T) {
	for _, interval := range []time.Duration{LocalInterval, DefaultInterval} {
		inWorld(t, interval, func(t *testing.T, w *world) {
			if got := len(w.after(10 * time.Minute)); got != 10 || w.looks != 11 {
				t.Errorf("interval %s: %d pushes and %d snapshots in ten idle minutes", interval, got, w.looks)
			}
		})
	}
}

func TestOrdinaryChangesWaitForTheInterval(t *testing.T) {
	inWorld(t, DefaultInterval, func(t *testing.T, w *world) {
		w.change(func() { w.status = snapshot.Suspended })
		if got := w.after(59 * time.Second); len(got) != 0 {
			t.Fatalf("pushed %d times before the interval", len(got))
		}
		if got := w.after(time.Second); len(got) != 1 || got[0].Workloads[0].Status != snapshot.Suspended {
			t.Fatalf("at the interval: %+v", got)
		}
	})
	inWorld(t, LocalInterval, func(t *testing.T, w *world) {
		w.change(func() {})
		if got := w.after(LocalInterval); len(got) != 1 {
			t.Fatalf("pushed %d times at the local interval", len(got))
		}
	})
}

func TestNewsDoesNotWait(t *testing.T) {
	inWorld(t, DefaultInterval, func(t *testing.T, w *world) {
		for _, step := range []struct {
			name   string
			apply  func()
			pushes int
		}{
			{"turns Degraded", func() { w.status = snapshot.Degraded }, 1},
			{"flaps up", func() { w.status = snapshot.Healthy }, 0},
			{"flaps down", func() { w.status = snapshot.Degraded }, 0},
			{"cluster fails", func() { w.failure = "unreachable" }, 1},
			{"cluster recovers", func() { w.failure, w.status = "", snapshot.Healthy }, 1},
		} {
			w.change(step.apply)
			if got := len(w.after(5 * time.Second)); got != step.pushes {
				t.Errorf("%s: %d pushes, want %d", step.name, got, step.pushes)
			}
		}
	})
}

func TestDegradingByTimeAloneDoesNotWait(t *testing.T) {
	inWorld(t, DefaultInterval, func(t *testing.T, w *world) {
		w.change(func() { w.status, w.degradesAt = snapshot.Progressing, time.Now().Add(22*time.Second) })
		if got := w.after(30 * time.Second); len(got) != 1 || got[0].Workloads[0].Status != snapshot.Degraded {
			t.Fatalf("got %+v", got)
		}
	})
}

func TestOutageIsRetriedSlowlyAndEndsWithThePresentState(t *testing.T) {
	for _, refusal := range []error{errors.New("no route"), &push.Error{Status: http.StatusUnauthorized, Message: "revoked"}} {
		inWorld(t, DefaultInterval, func(t *testing.T, w *world) {
			w.change(func() { w.refusal = refusal })
			w.after(24 * time.Hour)
			if w.tries < 24*60 || w.tries > 2*24*60+10 {
				t.Errorf("%d tries in a day, want one or two a minute", w.tries)
			}
			if code, body := w.get("/readyz"); code != http.StatusServiceUnavailable || !strings.Contains(body, refusal.Error()) {
				t.Errorf("/readyz in an outage: %d %s", code, body)
			}
			if code, _ := w.get("/healthz"); code != http.StatusOK {
				t.Errorf("/healthz in an outage: %d", code)
			}
			w.change(func() { w.refusal, w.status = nil, snapshot.Suspended })
			if got := w.after(time.Minute); len(got) != 1 || got[0].Workloads[0].Status != snapshot.Suspended {
				t.Errorf("after the outage: %+v", got)
			}
			if code, _ := w.get("/readyz"); code != http.StatusOK {
				t.Errorf("/readyz after the outage: %d", code)
			}
		})
	}
}

func TestEachSampleIsDeliveredOnce(t *testing.T) {
	inWorld(t, DefaultInterval, func(t *testing.T, w *world) {
		const minutes = 200
		for minute := range minutes {
			w.change(func() {
				if w.refusal = nil; minute > 10 && minute < 130 {
					w.refusal = errors.New("no route")
				}
			})
			w.after(time.Minute)
			w.sampler.Observe(time.Now(), snapshot.Place{}, snapshot.WorkloadRef{Name: "checkout"}, "app", 100, 1<<20)
		}
		w.stop()
		samples := 0
		for _, snap := range w.accepted {
			for _, used := range snap.Usage {
				samples += used.Containers[0].CPU.Samples
			}
		}
		if samples != minutes {
			t.Errorf("%d samples arrived, want %d", samples, minutes)
		}
	})
}

func TestStalledLoopFailsLiveness(t *testing.T) {
	inWorld(t, DefaultInterval, func(t *testing.T, w *world) {
		w.change(func() { w.hang = make(chan struct{}) })
		defer close(w.hang)
		w.after(heartbeat + stallLimit + time.Second)
		if code, _ := w.get("/healthz"); code != http.StatusServiceUnavailable {
			t.Errorf("/healthz = %d", code)
		}
	})
}

func TestMetrics(t *testing.T) {
	inWorld(t, DefaultInterval, func(t *testing.T, w *world) {
		w.change(func() { w.failure = "unreachable" })
		w.after(5 * time.Second)
		_, page := w.get("/metrics")
		for _, want := range []string{
			`pushes_total{result="success"} 2`, `pushes_total{result="failure"} 0`, `pushed_bytes_total 200`,
			`cluster_readable 0`, `workloads{status="Healthy"} 1`, `workloads{status="Degraded"} 0`,
		} {
			if !strings.Contains(page, "\nrollcall_collector_"+want+"\n") {
				t.Errorf("no %s in\n%s", want, page)
			}
		}
	})
}
