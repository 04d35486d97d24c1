package display

import "testing"

func TestPrintable(t *testing.T) {
	if got, want := Printable("é\t\x7f\u009b\u202e\xff"), `é\t\u007f\u009b\u202e`+"\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
