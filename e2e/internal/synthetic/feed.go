package synthetic

import (
	"context"
	"errors"
	"time"

	"github.com/rollcall/rollcall/shared/model/push"
)

// Feed pushes a cluster as its collector would, byte for byte, but without going over every record each
// minute to find those that changed. That keeps a simulated day short.
type Feed struct {
	*Cluster
	Transport push.Transport
	// WithUsage samples usage at each push.
	WithUsage bool
	base      int64
}

// Start pushes the whole state.
func (f *Feed) Start(ctx context.Context) error {
	whole := f.Snapshot()
	if f.WithUsage {
		whole.Usage = f.Sample()
	}
	_, err := push.NewSender(&relay{feed: f, open: true}).Send(ctx, whole)
	return err
}

// Resume stands in for Start where the whole state is stored already, with this base.
func (f *Feed) Resume(base int64) { f.base = base }

// Minute takes a step and pushes its difference.
func (f *Feed) Minute(ctx context.Context, now time.Time) error {
	before, after := f.Step(now)
	if f.WithUsage {
		after.Usage = f.Sample()
	}
	r := &relay{feed: f}
	sender := push.NewSender(r)
	if _, err := sender.Send(ctx, before); err != nil {
		return err
	}
	r.open = true
	_, err := sender.Send(ctx, after)
	return err
}

// relay acknowledges by itself until it is open, which tells a sender what ingest already holds.
type relay struct {
	feed *Feed
	open bool
}

func (r *relay) Push(ctx context.Context, piece []byte) (push.Reply, error) {
	if !r.open {
		return push.Reply{Base: r.feed.base}, nil
	}
	reply, err := r.feed.Transport.Push(ctx, piece)
	if err != nil {
		// Not wrapped: the sender would answer a mismatch by pushing these few records as the whole state.
		return reply, errors.New(err.Error())
	}
	r.feed.base = reply.Base
	return reply, nil
}
