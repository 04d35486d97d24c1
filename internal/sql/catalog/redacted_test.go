package catalog

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestRedactedMasksACopy(t *testing.T) {
	options := map[string]string{"password": "hidden"}
	s := Snapshot{}.WithDatabase("d", &Database{Options: options}).WithRelation("d", "t", &Relation{Table: &Table{Path: "s3://me:hidden@b/t", Options: options}})
	shown, _ := json.Marshal(s.Redacted())
	kept, _ := json.Marshal(s)
	if strings.Contains(string(shown), "hidden") || !strings.Contains(string(shown), "@b/t") || strings.Count(string(kept), "hidden") != 3 {
		t.Errorf("%s\n%s", shown, kept)
	}
}
