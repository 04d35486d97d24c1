package auth

import (
	"errors"
	"testing"
)

func TestZeroCallerMayDoNothing(t *testing.T) {
	var nobody Caller
	if !errors.Is(nobody.MustBeAdmin("writing"), ErrForbidden) || !errors.Is(nobody.MustHaveRole("reading"), ErrForbidden) || nobody.Sees(Admin.Name) {
		t.Error("a caller without a role has rights")
	}
}
