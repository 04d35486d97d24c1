package etcdtest

import "testing"

func TestDataOutlastsARestart(t *testing.T) {
	for name, options := range map[string][]Option{"plain": nil, "secured": {TLS, Password}} {
		t.Run(name, func(t *testing.T) {
			s := Start(t, options...)
			if _, err := s.Client.Put(t.Context(), "key", "value"); err != nil {
				t.Fatal(err)
			}
			s.Client.Watch(t.Context(), "key")
			s.Restart()
			if got, err := s.Client.Get(t.Context(), "key"); err != nil || len(got.Kvs) != 1 || string(got.Kvs[0].Value) != "value" {
				t.Fatal(got, err)
			}
		})
	}
}
