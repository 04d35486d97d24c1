package dispatcher

import (
	"testing"

	pb "github.com/flottdb/flott/api/flott/v1"
)

func TestLateNewsOfALostAttemptDoesNotEndItsJob(t *testing.T) {
	cause := errorf(KindUnavailable, "a link broke")
	j := &Job{plan: &plan{stored: &pb.ExecutionPlan{Recovery: pb.ExecutionPlan_STAGES}, attempt: &attempt{over: true, lost: cause}}}
	if got := new(Dispatcher).absorb(j, cause); got != nil || j.restarts != 0 {
		t.Errorf("got %v and %d more restarts", got, j.restarts)
	}
}
