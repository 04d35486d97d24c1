package dispatcher

import "testing"

func TestDrainWaitsForAResultFromTheEndOfItsJob(t *testing.T) {
	c := newCluster(t, settings{})
	c.addWorker(c.Connect)
	j := c.submit(numbers(10, 1))
	defer j.Close()
	c.awaitIdle()
	forsaken := j.Info().Ended.Add(forsakenAfter)
	if before, after := j.dispatcher.unfinished(forsaken.Add(-1)), j.dispatcher.unfinished(forsaken); before != 1 || after != 0 {
		t.Errorf("waits for %d jobs just before the result is forsaken, and for %d then", before, after)
	}
}
