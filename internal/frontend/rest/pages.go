package rest

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/flottdb/flott/internal/base/config"
	"github.com/flottdb/flott/internal/cluster/dispatcher"
	"github.com/flottdb/flott/internal/cluster/lifecycle"
	"github.com/flottdb/flott/internal/data/resultformat"
)

// The most bytes of pushed pages that are kept for one job, and for all.
const (
	replayJobBytes   = 8 << 20
	replayTotalBytes = 64 << 20
)

// pageKind says what follows a page.
type pageKind uint8

const (
	pageNotReady pageKind = iota // the same token again
	pageOfRows                   // the next token
	pageLast                     // nothing
)

// poll answers at once with one page, which has no rows and the same token if the job has none ready.
func (s *server) poll(w *response, r call, job *dispatcher.Job) error {
	s.polls.Inc()
	token, err := s.acknowledge(r, job)
	if err != nil {
		return err
	}
	if _, err := s.appendPage(r.Context(), w, job, token, 0); err != nil {
		return err
	}
	return w.finish(http.StatusOK)
}

// push sends pages, one a line, as they become ready. A written page may never arrive, so it is kept until a request
// for a later token shows that it did. When no more can be kept the response ends, and the client asks again.
func (s *server) push(w *response, r call, job *dispatcher.Job) error {
	token, err := s.acknowledge(r, job)
	if err != nil {
		return err
	}
	w.format = resultformat.NDJSON
	for {
		kind, err := s.appendPage(r.Context(), w, job, token, s.idleTimeout/2)
		if _, failed := errors.AsType[*lifecycle.Error](err); failed && w.begun {
			w.body = w.appendLateFailure(append(w.body[:0], '{'), err)
			return w.finish(http.StatusOK)
		} else if err != nil {
			return err
		}
		if kind == pageNotReady {
			w.body = w.body[:0]
			continue
		}
		if kind == pageLast || !s.replay.Keep(job.ID, token, w.body) {
			return w.finish(http.StatusOK)
		}
		if err := w.flush(); err != nil {
			return err
		}
		token++
	}
}

// ParseToken reads the number of a page.
func ParseToken(text string) (int, error) {
	token, err := strconv.Atoi(text)
	if err != nil || token < 0 {
		return 0, Errorf(http.StatusBadRequest, "bad token %.40q: tokens count from 0", text)
	}
	return token, nil
}

// acknowledge returns the token that a request asks for, and forgets the pages before it.
func (s *server) acknowledge(r call, job *dispatcher.Job) (int, error) {
	token, err := ParseToken(chi.URLParam(r.Request, "token"))
	if err != nil {
		return 0, err
	}
	job.Acknowledge(token)
	s.replay.Forget(job.ID, token)
	return token, nil
}

func (s *server) appendPage(ctx context.Context, w *response, job *dispatcher.Job, token int, wait time.Duration) (pageKind, error) {
	if kept, ok := s.replay.Get(job.ID, token); ok {
		w.body = append(w.body, kept...)
		return pageOfRows, nil
	}
	page, err := job.Page(ctx, token, wait)
	if err != nil {
		// The handler of a dropped connection may have kept this page and moved on meanwhile.
		if kept, ok := s.replay.Get(job.ID, token); ok {
			w.body = append(w.body, kept...)
			return pageOfRows, nil
		}
		return 0, err
	}
	zone := w.beginObject(job.ID, job.Columns, config.LocalTimeZone.Get(job.Config))
	encoder := resultformat.JSON.NewEncoder(job.Columns, zone)
	for _, batch := range page.Batches {
		if w.body, err = encoder.Append(w.body, batch); err != nil {
			return 0, err
		}
		batch.Release()
	}
	w.body = append(w.body, "],"...)
	if page.Last {
		info := job.Info()
		w.body = appendStats(w.body, duration(info), info)
		return pageLast, nil
	}
	kind := pageNotReady
	if len(page.Batches) > 0 {
		kind = pageOfRows
		token++
	}
	w.body = append(strconv.AppendInt(append(w.body, `"nextToken":`...), int64(token), 10), "}\n"...)
	return kind, nil
}
