package postern

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"postern.example/sdk/posternv1"
)

// A Handler acknowledges its delivery by returning nil, and fails it with an error or a panic. Its
// context outlives a request to stop. It ends if the lease is lost, after which another listener may
// have the delivery.
type Handler func(context.Context, *posternv1.ClaimedDelivery) error

// ErrReject, in a handler's error, says that no retry could help. The delivery is exhausted at once.
var ErrReject = errors.New("rejected")

// ListenOptions has a default for each field that is zero.
type ListenOptions struct {
	// Concurrency is the most deliveries to handle at once. It defaults to 10.
	Concurrency int
	// Lease is how long a listener that died keeps its deliveries. It defaults to a minute.
	Lease time.Duration
	// Logger is told of trouble that the listener outlasts. It defaults to [slog.Default].
	Logger *slog.Logger
}

const (
	// A claim is never abandoned, because what it leased would be charged an attempt. So its wait is
	// also how long an idle listener takes to stop.
	claimWait   = 2 * time.Second
	callTimeout = 10 * time.Second
	claimPause  = time.Second
)

// Listen calls handler with each delivery of a pull endpoint, and extends its lease meanwhile. It
// returns nil when ctx ends, or an error if a claim is refused for good. Either way it first lets its
// handlers finish.
func (c *Client) Listen(ctx context.Context, endpointID string, handler Handler, options ListenOptions) error {
	if options.Concurrency < 0 {
		return errors.New("concurrency: must be at least 1")
	}
	l := listener{
		once:       *c,
		retrying:   *c,
		endpointID: endpointID,
		handler:    handler,
		lease:      cmp.Or(options.Lease, time.Minute),
		log:        cmp.Or(options.Logger, slog.Default()),
		busy:       make(chan struct{}, cmp.Or(options.Concurrency, 10)),
	}
	l.once.config.Timeout, l.once.config.Attempts = callTimeout, 1
	l.retrying.config.Timeout = callTimeout
	return l.run(ctx)
}

type listener struct {
	once, retrying Client
	endpointID     string
	handler        Handler
	lease          time.Duration
	log            *slog.Logger
	busy           chan struct{} // Holds a token for each handler at work.
}

func (l *listener) run(stop context.Context) error {
	ctx := context.WithoutCancel(stop)
	var handlers sync.WaitGroup
	defer handlers.Wait()
	for l.awaitRoom(stop) {
		claimed, err := l.once.Claim(ctx, &posternv1.ClaimRequest{
			EndpointId:  l.endpointID,
			Limit:       int32(cap(l.busy) - len(l.busy)),
			LeaseLength: durationpb.New(l.lease),
			Wait:        durationpb.New(claimWait),
		})
		switch {
		case transient(err):
			l.log.Warn("postern: could not claim, and will try again", "error", err)
			sleep(stop, claimPause)
		case err != nil:
			return err
		case stop.Err() != nil:
			l.release(ctx, claimed.Deliveries)
		default:
			for _, delivery := range claimed.Deliveries {
				l.busy <- struct{}{}
				handlers.Go(func() {
					defer func() { <-l.busy }()
					l.handle(ctx, delivery)
				})
			}
		}
	}
	return nil
}

// awaitRoom returns false once the listener is to stop.
func (l *listener) awaitRoom(stop context.Context) bool {
	select {
	case l.busy <- struct{}{}:
		<-l.busy
	case <-stop.Done():
	}
	return stop.Err() == nil
}

func (l *listener) handle(ctx context.Context, delivery *posternv1.ClaimedDelivery) {
	leases := []string{delivery.Lease}
	var err error
	if failure := l.work(ctx, delivery); failure == nil {
		_, err = l.retrying.Ack(ctx, &posternv1.AckRequest{Leases: leases})
	} else {
		l.log.Warn("postern: the handler failed", "delivery", delivery.DeliveryId, "error", failure)
		_, err = l.retrying.Fail(ctx, &posternv1.FailRequest{
			Leases:    leases,
			Error:     strings.ToValidUTF8(fmt.Sprintf("%.500s", failure), "?"),
			Permanent: errors.Is(failure, ErrReject),
		})
	}
	l.settled(err)
}

func (l *listener) work(ctx context.Context, delivery *posternv1.ClaimedDelivery) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		l.keep(ctx, delivery)
		cancel()
	}()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return l.handler(ctx, delivery)
}

// keep extends the lease after each third of it, so that it outlasts one failure to. It returns when
// ctx ends or the lease is lost.
func (l *listener) keep(ctx context.Context, delivery *posternv1.ClaimedDelivery) {
	request := &posternv1.ExtendRequest{Leases: []string{delivery.Lease}, LeaseLength: durationpb.New(l.lease)}
	for sleep(ctx, l.lease/3) {
		extended, err := l.once.Extend(ctx, request)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			l.log.Warn("postern: could not extend the lease", "delivery", delivery.DeliveryId, "error", err)
		case len(extended.Lost) > 0:
			l.log.Warn("postern: lost the lease", "delivery", delivery.DeliveryId)
			return
		}
	}
}

func (l *listener) release(ctx context.Context, deliveries []*posternv1.ClaimedDelivery) {
	request := &posternv1.ReleaseRequest{}
	for _, delivery := range deliveries {
		request.Leases = append(request.Leases, delivery.Lease)
	}
	if len(request.Leases) > 0 {
		_, err := l.retrying.Release(ctx, request)
		l.settled(err)
	}
}

func (l *listener) settled(err error) {
	if err != nil {
		l.log.Warn("postern: could not end a lease, so its delivery will come again", "error", err)
	}
}
