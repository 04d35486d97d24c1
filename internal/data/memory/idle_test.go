package memory

import "testing"

func TestMemoryGoesBackOnlyOnceItIsUnused(t *testing.T) {
	burst := func(buffers int) {
		var all [][]byte
		for range buffers {
			all = append(all, Alloc[byte](16*mib))
		}
		for _, buffer := range all {
			Free(buffer)
		}
	}
	var periods trimmer
	for period := range 3 {
		if burst(8); periods.trim() || IdleBytes() < 128*mib {
			t.Fatalf("busy period %d gave memory back, and left %d bytes in the pool", period, IdleBytes())
		}
	}
	before := readHeap().held
	if burst(1); !periods.trim() || IdleBytes() != 16*mib {
		t.Fatalf("a calm period left %d bytes in the pool, want the one buffer that it used", IdleBytes())
	}
	if returned := before - readHeap().held; returned < 100*mib {
		t.Errorf("only %d bytes went back", returned)
	}
	if periods.trim() || IdleBytes() != 0 {
		t.Errorf("with little to gain, there was a collection, or %d bytes stayed in the pool", IdleBytes())
	}
}
