package lifecycle

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the transcripts in testdata")

var causes = map[string]*Error{
	"loss": {KindUnavailable, "loss"}, "cancel": {KindCanceled, "cancel"}, "fault": {KindInternal, "fault"},
	"shutdown": ErrShutdown, "read-before": ErrReadBefore,
}

var verbs = []string{"rewind", "restart", "report", "interrupt", "abort", "halt", "end-attempt", "release", "deliver", "retire"}

// play gives a job the event in a line of a transcript, and returns the answer in words.
func play(t *testing.T, j *Job, line string) string {
	words := strings.Fields(line)
	has := func(word string) bool { return slices.Contains(words, word) }
	spec := Spec{Writes: has("writes"), Durable: has("durable"), Recoverable: has("recoverable"), MaxRestarts: 1}
	cause := causes[words[len(words)-1]]
	var actions []Action
	var parts []string
	switch words[0] {
	case "new":
		*j = New(spec)
	case "resume":
		restarts := 0
		if has("exhausted") {
			restarts = spec.MaxRestarts + 1
		}
		*j, actions = Resume(spec, restarts, has("committing"))
	case "begin-attempt":
		parts = append(parts, fmt.Sprint(j.BeginAttempt()))
	case "deployed":
		j.Deployed()
	case "fail":
		actions = j.Fail(cause)
	case "rewound":
		actions = j.Rewound(cause, has("unread"))
	case "stop":
		actions = j.Stop(cause)
	case "tasks-ended":
		actions = j.TasksEnded()
	case "begin-commit":
		parts = append(parts, fmt.Sprint(j.BeginCommit()))
	case "unseal":
		j.Unseal()
	case "conclude":
		parts = append(parts, fmt.Sprint("suspend ", j.Conclude()))
	case "concluded":
		actions = j.Concluded(has("plan-kept"))
	case "fetched":
		actions = j.Fetched()
	default:
		t.Fatalf("no event %q", line)
	}
	for _, a := range actions {
		if parts = append(parts, verbs[a.Verb]); a.Verb == Abort {
			parts[len(parts)-1] += " (" + a.Cause.Message + ")"
		}
	}
	return strings.TrimSpace(fmt.Sprintf("%-10s %s", j.State(), strings.Join(parts, ", ")))
}

// TestTranscripts replays testdata/*.txt. A line has an event and, after "|", the state and the actions that follow from it.
func TestTranscripts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var j Job
			lines := strings.Split(string(text), "\n")
			for i, want := range lines {
				if want == "" || want[0] == '#' {
					continue
				}
				event, _, _ := strings.Cut(want, "|")
				lines[i] = fmt.Sprintf("%-46s| %s", strings.TrimSpace(event), play(t, &j, event))
				if lines[i] != want && !*rewrite {
					t.Errorf("line %d:\n got %s\nwant %s", i+1, lines[i], want)
				}
			}
			if *rewrite {
				if err := os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// TestStopsAtAnyTime takes jobs of every kind through their course, with stops at random between the steps.
func TestStopsAtAnyTime(t *testing.T) {
	stops := []*Error{causes["loss"], causes["loss"], causes["cancel"], causes["fault"], ErrShutdown}
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		flip := func() bool { return random.IntN(2) == 0 }
		spec := Spec{Writes: flip(), Durable: flip(), Recoverable: flip(), MaxRestarts: 2}
		j, counts, committed := New(spec), map[Verb]int{}, false
		var apply func([]Action)
		apply = func(actions []Action) {
			for _, a := range actions {
				if counts[a.Verb]++; a.Verb == Rewind {
					apply(j.Rewound(a.Cause, flip()))
				}
			}
		}
		disturb := func() {
			for random.IntN(4) == 0 {
				apply(j.Stop(stops[random.IntN(len(stops))]))
			}
		}
		run := func() {
			j.Deployed()
			disturb()
			apply(j.TasksEnded())
			disturb()
		}
		if spec.Writes || spec.Durable || spec.Recoverable {
			for again := true; again && j.BeginAttempt(); again = j.AttemptLost() {
				run()
			}
			committed = spec.Writes && j.BeginCommit()
			disturb()
			planKept := j.Conclude()
			if disturb(); counts[Release] > 0 || spec.Writes && counts[Abort] > 0 {
				t.Fatalf("seed %d: %+v before the supervisor was done", seed, counts)
			}
			apply(j.Concluded(planKept))
		} else {
			run()
		}
		disturb()
		apply(j.Fetched())
		finished := j.State() == StateFinished
		if counts[Release] != 1 || counts[Retire] != 1 || counts[Report]+counts[Deliver] != 1 || finished != (counts[Deliver] == 1) ||
			!finished && counts[Abort] == 0 || spec.Writes && committed != finished || j.Restarts() != counts[Restart] || j.Restarts() > spec.MaxRestarts {
			t.Fatalf("seed %d: %+v had %+v", seed, j, counts)
		}
	}
}
