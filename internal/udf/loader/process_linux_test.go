package loader

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flottdb/flott/internal/data/types"
	"github.com/flottdb/flott/internal/data/vector"
)

func childrenOf(pid int) (pids []string) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		pids = append(pids, strings.Fields(string(text))...)
	}
	return pids
}

func TestNothingLeaks(t *testing.T) {
	round := func() (descriptors, children int) {
		c := newCache(t)
		for i := range 10 {
			runOnce(t, c, i%2 == 0, fmt.Sprint("f", i))
		}
		c.Close()
		if left, _ := os.ReadDir(c.dir.parent); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
		open, err := os.ReadDir("/proc/self/fd")
		check(t, err)
		return len(open), len(childrenOf(os.Getpid()))
	}
	descriptors, children := round()
	if d, c := round(); d != descriptors || c != children {
		t.Errorf("%d descriptors and %d children became %d and %d", descriptors, children, d, c)
	}
}

func TestLoopingChildDiesWithParent(t *testing.T) {
	const dirVariable = "LOADER_TEST_PARENT_DIR"
	if dir := os.Getenv(dirVariable); dir != "" {
		c := newCache(t)
		c.dir.parent = dir
		// The module loops for ever if the size of its request, local 3, is over 24 bytes.
		module := assemble(nil, 0x03, 0x40, 0x20, 3, 0x41, 24, 0x4b, 0x0d, 0, 0x0b, 0x20, 3, 0xad, 0x42, 8, 0x7c)
		f := find(t, acquire(t, c, true, pack(t, `"name":"f","kind":"scalar","parameters":[{"type":"INT"}],"result":"INT"`, module)), "f")
		scalar(t, f, batch(ints(1)))
		fmt.Println("ready")
		t.Fatal(f.Scalar(t.Context(), batch(ints(1, 2)), vector.New(types.Of(types.Int))))
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), dirVariable+"="+t.TempDir(), "TMPDIR="+t.TempDir())
	output, err := parent.StdoutPipe()
	check(t, err)
	check(t, parent.Start())
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "ready\n" {
		t.Fatalf("the parent said %q", line)
	}
	children := childrenOf(parent.Process.Pid)
	if len(children) != 1 {
		t.Skipf("the kernel lists the children %v", children)
	}
	state := func() string {
		stat, _ := os.ReadFile("/proc/" + children[0] + "/stat")
		_, rest, _ := strings.Cut(string(stat), ") ")
		return rest[:min(1, len(rest))]
	}
	if environment, _ := os.ReadFile("/proc/" + children[0] + "/environ"); len(environment) > 0 {
		t.Error("the child has an environment")
	}
	await(t, "the loop", func() bool { return state() == "R" })
	check(t, parent.Process.Kill())
	expectError(t, parent.Wait(), "killed")
	await(t, "the child's end", func() bool { return state() == "" || state() == "Z" })
}
