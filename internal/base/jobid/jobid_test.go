package jobid

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	id := New()
	if got, err := Parse(strings.ToUpper(id)); got != id || err != nil || id == New() {
		t.Errorf("%s in upper case: got %q, %v", id, got, err)
	}
	for _, text := range []string{"", id[1:], id + "0", id[:9] + "g" + id[10:], id[:9] + "/" + id[10:]} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was taken for %q", text, got)
		}
	}
}
