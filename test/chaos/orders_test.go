//go:build chaos && linux

package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// mischief is a fault on the client's side.
type mischief string

const (
	cancelJob mischief = "cancel"
	hangUp    mischief = "client hangs up"
	stall     mischief = "client stalls"
	vanish    mischief = "client never reads again"
)

var (
	mischiefs = []mischief{cancelJob, hangUp, stall, vanish}
	errLeft   = errors.New("the client left")
)

// order is one statement with all its chances drawn.
type order struct {
	kind   *kind
	number int64
	route  *route
	// door is the JobManager that is asked first.
	door        int
	jobID       string
	named       bool
	parallelism int
	recovery    string
	mischief    mischief
	// delay is how long after the start a cancel comes, or the hanging up on a write.
	delay time.Duration
}

// drawOrder takes the same count of numbers whatever has happened, so the seed fixes each client's series.
func (r *run) drawOrder(random *rand.Rand) order {
	o := order{
		kind: drawKind(random), number: random.Int64(), route: routes[random.IntN(len(routes))], door: random.IntN(jobManagers),
		jobID: fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()), named: random.IntN(2) == 0,
		parallelism: []int{0, 2, 3, 3, 6}[random.IntN(5)], recovery: []string{"none", "none", "none", "stages", "stages", "restart"}[random.IntN(6)],
		delay: time.Duration(random.Int64N(int64(200 * time.Millisecond))),
	}
	if lot := random.IntN(6 * len(mischiefs)); lot < len(mischiefs) {
		o.mischief = mischiefs[lot]
	}
	return o
}

func (o order) settings() map[string]string {
	return map[string]string{
		"parallelism.default":            fmt.Sprint(o.parallelism),
		"short.cut.checkpoint.on.master": fmt.Sprint(o.recovery == "none"),
		"short.cut.checkpoint.on.slave":  fmt.Sprint(o.recovery != "stages"),
	}
}

func (o order) String() string {
	return fmt.Sprintf("%s %s (%s at jobmanager-%d, parallelism %d, recovery %s, mischief %q)",
		o.kind.name, o.jobID, o.route.name, o.door, o.parallelism, o.recovery, o.mischief)
}

// perform reports whether the order was answered, and fails the test if the answer is wrong.
func (r *run) perform(o order) bool {
	if o.kind.perform != nil {
		return o.kind.perform(r, o)
	}
	n := o.number % o.kind.choices
	sql, got := fmt.Sprintf(o.kind.sql, n), digest{ordered: o.kind.ordered}
	if !r.judge(o, r.ask(o, sql, got.add)) {
		return false
	}
	if want := o.kind.want(r.data, n); got != want {
		r.t.Errorf("%s: a wrong answer, of %d rows where the right one has %d: %s", o, got.rows, want.rows, sql)
	}
	return true
}

// ask sends a statement along the order's route, and passes on the rows. They count only if there is no error.
func (r *run) ask(o order, sql string, emit func(row string)) error {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	var canceller sync.WaitGroup
	if o.mischief == cancelJob {
		o.named = true
		canceller.Go(func() { r.cancel(ctx, o) })
	}
	err := o.route.fetch(&exchange{run: r, order: o, ctx: ctx, sql: sql, emit: emit})
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		r.saveStacks()
		err = fmt.Errorf("it hung for %s", patience)
	}
	cancel()
	canceller.Wait()
	return err
}

func (r *run) cancel(ctx context.Context, o order) {
	for pause := o.delay; ; pause = breath {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if _, err := r.call(ctx, r.jobManagers[1-o.door], http.MethodPatch, "/v1/jobs/"+o.jobID+"?mode=cancel", nil); err == nil {
			return
		}
	}
}

// judge counts how an order ended, and reports whether that was well. It fails the test for an error that no fault explains.
func (r *run) judge(o order, err error) bool {
	if err == nil {
		r.tally.add(answers, o.kind.name)
		return true
	}
	r.note("%s: %v", o, err)
	refused, _ := errors.AsType[*refusal](err)
	switch {
	case errors.Is(err, errLeft):
	case bugReport.MatchString(err.Error()):
		r.t.Errorf("%s: %v", o, err)
	case strings.Contains(err.Error(), r.disk.symptom()):
		r.tally.add(refusals, "full disk")
		r.tally.add(sightings, metFullDisk)
	case o.mischief == cancelJob && strings.HasSuffix(err.Error(), "the job was cancelled"):
		r.tally.add(faults, string(cancelJob))
	case errors.Is(err, syscall.ECONNREFUSED), refused != nil && refused.leaderless:
		r.tally.add(refusals, noLeader)
	case errors.Is(err, errBroken):
		r.tally.add(refusals, "connection")
	case errors.Is(err, errClientFailed):
		r.tally.add(refusals, "client program")
	case refused != nil && refused.excusable():
		r.tally.add(refusals, fmt.Sprint("HTTP ", refused.Status))
	case slices.Contains([]codes.Code{codes.Unavailable, codes.Canceled, codes.NotFound}, status.Code(err)):
		r.tally.add(refusals, "Flight SQL")
	default:
		r.t.Errorf("%s: %v", o, err)
	}
	return false
}

// closers keeps things open until close.
type closers struct {
	mu   sync.Mutex
	list []io.Closer
}

func (c *closers) add(closer io.Closer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.list = append(c.list, closer)
}

func (c *closers) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, closer := range c.list {
		_ = closer.Close()
	}
	c.list = nil
}
