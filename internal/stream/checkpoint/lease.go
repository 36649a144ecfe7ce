package checkpoint

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/virga/virga/internal/store"
)

// The holder of a lease renews it at an interval. One that has not for leaseTime is taken for dead.
const (
	renewalInterval = 2 * time.Second
	leaseTime       = 12 * time.Second
	watchInterval   = 100 * time.Millisecond
)

// lease only keeps a second run from displacing one that lives. The log itself keeps the two from both going on.
type lease struct {
	place  string
	holder holder
	// handedOver is the run that held it before, if that has said that it has ended.
	handedOver string
	stop       context.CancelFunc
	ended      chan struct{}
}

type holder struct {
	Run      string `json:"run"`
	Host     string `json:"host"`
	Process  string `json:"process"`
	Renewals int64  `json:"renewals"`
	HasEnded bool   `json:"hasEnded,omitzero"`
}

func takeLease(ctx context.Context, folder, run string) (*lease, error) {
	host, _ := os.Hostname() // It is only for the message.
	l := &lease{place: folder + "/lease", holder: holder{Run: run, Host: host, Process: store.ThisProcess()}, ended: make(chan struct{})}
	if other, err := l.watch(ctx); err != nil {
		return nil, err
	} else if other != nil && other.HasEnded {
		l.handedOver = other.Run
	} else if other != nil {
		return nil, InUse.New("The checkpoint %s is in use by the run %s on %s. Stop that query first, or give this one a checkpointLocation of its own.", folder, other.Run, other.Host)
	}
	if err := l.renew(ctx); err != nil {
		return nil, err
	}
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(l.ended)
		for ticks := time.Tick(renewalInterval); ; {
			select {
			case <-ticks:
				_ = l.renew(ctx) // If the store is away, so is the log.
			case <-ctx.Done():
				return
			}
		}
	}()
	return l, nil
}

// watch returns a holder that has ended, or one that lives. Clocks differ, so that shows only as a renewal.
func (l *lease) watch(ctx context.Context) (*holder, error) {
	first, err := l.read(ctx)
	if first != nil && first.HasEnded {
		return first, nil
	}
	for began := time.Now(); first != nil && err == nil && !store.HasExited(first.Process) && time.Since(began) < leaseTime; {
		select {
		case <-time.After(watchInterval):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if now, err := l.read(ctx); now == nil || *now != *first {
			return now, err
		}
	}
	return nil, err
}

func (l *lease) read(ctx context.Context) (*holder, error) {
	data, err := store.ReadSmall(ctx, l.place)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var h holder
	if err != nil || json.Unmarshal(data, &h) != nil { // A crash of its machine can leave it empty.
		return nil, err
	}
	return &h, nil
}

func (l *lease) renew(ctx context.Context) error {
	l.holder.Renewals++
	return store.WriteScratch(ctx, l.place, func(out io.Writer) error { return json.NewEncoder(out).Encode(l.holder) })
}

func (l *lease) release(ctx context.Context) {
	l.stop()
	<-l.ended
	ctx, cancel := context.WithTimeout(ctx, leaseTime)
	defer cancel()
	if now, _ := l.read(ctx); now != nil && now.Run == l.holder.Run {
		l.holder.HasEnded = true
		_ = l.renew(ctx) // It lapses anyway.
	}
}
