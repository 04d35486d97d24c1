package reload

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/flottdb/flott/internal/base/config"
)

func TestValueFollowsItsFileAndOutlastsABadOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "file")
		write := func(text string) {
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		write("first")
		cfg, _ := config.Default().With(map[string]string{config.TokensFile.Name(): path})
		core, logs := observer.New(zap.ErrorLevel)
		v, err := Open(cfg, zap.New(core), func(contents [][]byte) (*string, error) {
			if text := string(contents[0]); text != "bad" {
				return &text, nil
			}
			return nil, errors.New("it is bad")
		}, config.TokensFile)
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range []struct {
			written string
			after   time.Duration
			want    string
		}{{"second", 0, "first"}, {"second", Interval, "second"}, {"bad", Interval, "second"}, {"bad", Interval, "second"}, {"third", Interval, "third"}} {
			write(step.written)
			time.Sleep(step.after)
			if got := *v.Get(); got != step.want {
				t.Errorf("%+v: got %s", step, got)
			}
		}
		if logs.Len() != 1 {
			t.Errorf("the bad file was reported %d times", logs.Len())
		}
	})
}

func TestLinesAsEditorsSaveThem(t *testing.T) {
	got := maps.Collect(Lines([]byte("\ufeffa b\r\n\r\n  # note\n\tc ")))
	if !maps.Equal(got, map[int]string{1: "a b", 4: "c"}) {
		t.Error(got)
	}
}
